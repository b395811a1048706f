"""Fit the logistic regression that tells senses from one sense's variety, on the tuning half only.

python -m training.senses DATA WORK
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import tagsense
from benchmarks.senses import CORPORA, merged_corpus
from tagsense.meaning.explain import splitting
from tagsense.meaning.explain.corpus_words import CorpusWords
from tagsense.meaning.explain.explainer import POSTS_READ
from tagsense.meaning.explain.subjects import Subjects
from tagsense.meaning.explain.weighted_uses import Uses

SAMPLES = (POSTS_READ, 70, 40)  # posts a hashtag, so that small hashtags are learnt too
UNLABELLED = 100  # each corpus's most used real hashtags, slogans among them, are taken to have one sense
UNLABELLED_WEIGHT = 0.1  # since some do have several
FALSE_ALARMS = 0.04  # the share of controls that are split


def main(data: Path, work: Path) -> None:
    features, merged, control = [], [], []
    for name in CORPORA:
        folder, trials = merged_corpus(data, work, name)
        analysis = tagsense.Analysis.open(folder)
        graph, tuning = analysis.graph, trials.filter(half="tuning")
        subjects = Subjects(analysis.space, CorpusWords(graph))
        real = graph.by_use[~np.isin(graph.by_use, graph.rows(trials["name"]))][:UNLABELLED]
        rows = np.concatenate([graph.rows(tuning["name"]), real])
        shares = np.concatenate([tuning["share"], np.full(len(real), np.nan)])
        for count in SAMPLES:
            uses = Uses.of(graph, rows).sample(count)
            vectors = subjects.of_posts(rows, uses)
            placed = np.flatnonzero(vectors.any(axis=1))
            features.append(splitting.split(uses.take(placed), rows, vectors[placed], subjects)[1])
            merged.append(shares > 0)
            control.append(shares == 0)
    x, y, is_control = map(np.concatenate, (features, merged, control))
    was_split = ~np.isnan(x[:, 0])
    scaler = StandardScaler().fit(x[was_split])
    trust = np.where(y | is_control, 1, UNLABELLED_WEIGHT)[was_split]
    model = LogisticRegression().fit(scaler.transform(x[was_split]), y[was_split], sample_weight=trust)
    weights = model.coef_[0] / scaler.scale_
    scores = np.nan_to_num(x @ weights, nan=-1e9)
    fitted = dict(zip(splitting.FEATURES, weights, strict=True))
    fitted["bias"] = -np.quantile(scores[is_control], 1 - FALSE_ALARMS)
    text = json.dumps({name: round(float(weight), 3) for name, weight in fitted.items()}, indent=2)
    Path(splitting.__file__).with_name(splitting.WEIGHTS_FILE).write_text(f"{text}\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
