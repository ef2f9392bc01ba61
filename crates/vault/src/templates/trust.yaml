# Whose signatures admit a page. With no reviewer, nothing is served.
# To add one, paste below what this prints: ziggurat trust entry --reviewer NAME KEY.pub
trust:
  vault_id: VAULT_ID
  reviewers:
