# A capture is private until the operator says otherwise. No other values are accepted.
privacy:
  default_sensitivity: restricted
  default_pii: unknown
