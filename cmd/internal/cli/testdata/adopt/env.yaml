resource_registry:
  My::Token: lib/token.yaml
