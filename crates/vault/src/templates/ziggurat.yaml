schema_version: 1
lifecycle:
  # How many entries one page of `ziggurat review` shows.
  review_queue_limit: 20
