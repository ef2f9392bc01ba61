# This file marks a folder as a vault. The five files here go into the vault's config/.
schema_version: 1
lifecycle:
  # How many entries one page of `ziggurat review` shows. Optional; 20 unless set.
  review_queue_limit: 20
