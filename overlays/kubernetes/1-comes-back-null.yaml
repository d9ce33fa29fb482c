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
      evidence: evidence/job-on-exit-codes.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.batch.v1.PodFailurePolicy'].required[?@ == 'rules']
    description: The server accepts a policy with no rules and returns null for them.
    remove: true
    x-specfix:
      evidence: evidence/job-no-rules.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.events.v1.Event'].required[?@ == 'eventTime']
    description: >-
      An event written through the core API need not have an eventTime, and then has null here.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/1616
      evidence: evidence/event-from-core.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.events.v1.EventSeries'].required[?@ == 'lastObservedTime']
    description: >-
      A series written through the core API need not have a lastObservedTime, and then has null
      here.
    remove: true
    x-specfix:
      evidence: evidence/event-series-from-core.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.storage.v1.CSINodeSpec'].required[?@ == 'drivers']
    description: The server returns null for a node with no CSI drivers.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/1909
      evidence: evidence/csinode-no-drivers.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.discovery.v1.EndpointSlice'].required[?@ == 'endpoints']
    description: The server returns null for a slice with no endpoints.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/2423
      evidence: evidence/endpointslice-no-endpoints.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.core.v1.LimitRangeSpec'].required[?@ == 'limits']
    description: The server accepts a LimitRange with no limits and returns null for them.
    remove: true
    x-specfix:
      evidence: evidence/limitrange-no-limits.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.core.v1.ScaleIOVolumeSource'].required[?@ == 'secretRef']
    description: The server accepts a ScaleIO volume without a secretRef and returns null for it.
    remove: true
    x-specfix:
      evidence: evidence/podtemplate-scaleio.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.core.v1.ScaleIOPersistentVolumeSource'].required[?@ == 'secretRef']
    description: >-
      The server accepts a ScaleIO persistent volume without a secretRef and returns null for it.
    remove: true
    x-specfix:
      evidence: evidence/persistentvolume-scaleio.json
      if-missing: skip

  - target: $.definitions['io.k8s.apimachinery.pkg.apis.meta.v1.Condition'].required[?@ == 'lastTransitionTime']
    description: >-
      The server does not check the conditions in a Service's status, and returns null where their
      writer left this out.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/cloud-provider-gcp/pull/909
      evidence: evidence/service-condition.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.core.v1.ContainerRestartRule'].required[?@ == 'action']
    description: >-
      The server does not check the rules of an init container that has no restartPolicy, so a
      stored rule can lack its action.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/pull/132642
      if-missing: skip

  - target: $.definitions['io.k8s.api.core.v1.ContainerRestartRuleOnExitCodes'].required[?@ == 'operator']
    description: >-
      The server does not check the rules of an init container that has no restartPolicy, so a
      stored rule can lack its operator.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/pull/132642
      if-missing: skip

  - target: $.definitions['io.k8s.api.core.v1.Binding'].required[?@ == 'target']
    description: >-
      Creating a Binding returns a Status, which has no target, although the spec promises a
      Binding. A request still needs one.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes-client/python/issues/547
      if-missing: skip
