"""The relatedness measures of Ferragina et al., section 4, and the default, `fused`."""
