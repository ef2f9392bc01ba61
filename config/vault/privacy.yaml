# A capture is private until the operator says otherwise, with the flags of `ziggurat ingest`.
# No other values are accepted, so an edit here cannot open new records to a model.
privacy:
  default_sensitivity: restricted
  default_pii: unknown
