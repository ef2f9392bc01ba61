# Whose signatures admit a page. With no reviewer, nothing is served.
# Add one: ziggurat trust entry --reviewer NAME KEY.pub >> config/trust.yaml
trust:
  vault_id: VAULT_ID
  reviewers:
