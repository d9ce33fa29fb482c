overlay: 1.1.0
info:
  title: The legal values of CcRuntime's spec.config.imagePullPolicy
  version: 1.0.0
actions:
  - target: $.spec.versions[?$.spec.names.kind == 'CcRuntime'].schema.openAPIV3Schema.properties.spec.properties.config.properties.imagePullPolicy
    description: The CRD takes any string, so a misspelt policy is stored and then ignored.
    update:
      enum: [Always, IfNotPresent, Never]
      description: When to pull the payload image. If it is omitted, the operator uses Always.
