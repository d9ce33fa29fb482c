overlay: 1.1.0
info:
  title: The legal values of NVIDIADriver's spec.gds.imagePullPolicy
  version: 1.0.0
actions:
  - target: $.spec.versions[?$.spec.names.kind == 'NVIDIADriver'].schema.openAPIV3Schema.properties.spec.properties.gds.properties.imagePullPolicy
    description: The CRD takes any string, so a misspelt policy is stored and then ignored.
    update:
      enum: [Always, IfNotPresent, Never]
      description: When to pull the GPUDirect Storage image. If it is omitted, the operator uses IfNotPresent.
