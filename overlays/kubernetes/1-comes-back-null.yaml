overlay: 1.1.0
info:
  title: Required fields that Kubernetes returns as null or leaves out
  version: 1.0.0
actions:
  - target: $.definitions['io.k8s.api.batch.v1.PodFailurePolicyRule'].required[?@ == 'onPodConditions']
    description: A rule has onExitCodes or onPodConditions, never both.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/2056

  - target: $.definitions['io.k8s.api.events.v1.Event'].required[?@ == 'eventTime']
    description: An event written through the core API need not have an eventTime, and then has null here.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/1616

  - target: $.definitions['io.k8s.api.storage.v1.CSINodeSpec'].required[?@ == 'drivers']
    description: The server returns null for a node with no CSI drivers.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/1909
