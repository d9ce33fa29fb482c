overlay: 1.1.0
info:
  title: Make OpenShift's published spec valid
  version: 1.0.0
actions:
  - target: $[?@ == null]
    description: The spec has null for `paths`, and null cannot be merged into.
    remove: true

  - target: $
    description: Swagger requires `paths` to be an object.
    update:
      paths: {}

  - target: $.definitions
    description: EgressRouter refers to four schemas that the spec lacks. Their shape is not published.
    update:
      com.github.openshift.api.networkoperator.v1.EgressRouterAddress: {type: object}
      com.github.openshift.api.networkoperator.v1.EgressRouterInterface: {type: object}
      com.github.openshift.api.networkoperator.v1.EgressRouterStatus: {type: object}
      com.github.openshift.api.networkoperator.v1.RedirectConfig: {type: object}

  - target: $.definitions..[?@.default == '' && @.enum && !@.enum[?@ == '']].default
    description: Go's empty string is given as the default of enums that do not allow it.
    remove: true

  - target: $.definitions['com.github.openshift.api.image.v1.ImageStream']
    description: The spec names no kinds, so `from_wire` and `check` cannot choose this schema.
    update:
      x-kubernetes-group-version-kind:
        - {group: image.openshift.io, version: v1, kind: ImageStream}
