# Vocabulary for people and drafting models. It is no admission rule.
domain:
  page_types: [concept, entity]
  tags: [general]
