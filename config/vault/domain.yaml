# Vocabulary for people and drafting models. It is no admission rule, and both keys are optional.
domain:
  # `ziggurat refine` shows these to the model.
  page_types: [concept, entity, decision, how-to]
  tags: [general, watering, committee]
