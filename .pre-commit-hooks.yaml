# Both hooks work in parallel by themselves, so each is started only once.
- id: stackc-validate
  name: stackc validate
  description: Check KDSL and Heat templates, environment files and cloud-configs, offline.
  entry: stackc validate
  language: golang
  files: '(?i)\.(kdsl|ya?ml|json|template|hot|env)$'
  require_serial: true

- id: stackc-fmt
  name: stackc fmt
  description: Give KDSL files the one layout.
  entry: stackc fmt
  language: golang
  files: '(?i)\.kdsl$'
  require_serial: true
