"""A team's hashtags, handles, links and terms in two languages: learning, storing and auditing them."""
