overlay: 1.1.0
info:
  title: Required fields that a later Kubernetes release made optional
  version: 1.0.0
actions:
  - target: $.definitions['io.k8s.api.apps.v1.StatefulSetSpec'].required[?@ == 'serviceName']
    description: A StatefulSet needs no governing Service. Optional upstream since 1.33.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.33.0/api/openapi-spec/swagger.json
      evidence: evidence/statefulset-without-service-name.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.networking.v1.NetworkPolicySpec'].required[?@ == 'podSelector']
    description: >-
      Without it, the policy selects every pod in its namespace. Optional upstream since 1.34.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.34.0/api/openapi-spec/swagger.json
      evidence: evidence/networkpolicy-without-pod-selector.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.scheduling.v1.PriorityClass'].required[?@ == 'value']
    description: The server takes a missing value as 0. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/priorityclass-without-value.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.policy.v1.PodDisruptionBudgetStatus'].required[?@ == 'currentHealthy']
    description: The server takes a missing count as 0. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/poddisruptionbudget-without-counts.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.policy.v1.PodDisruptionBudgetStatus'].required[?@ == 'desiredHealthy']
    description: The server takes a missing count as 0. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/poddisruptionbudget-without-counts.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.policy.v1.PodDisruptionBudgetStatus'].required[?@ == 'disruptionsAllowed']
    description: The server takes a missing count as 0. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/poddisruptionbudget-without-counts.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.policy.v1.PodDisruptionBudgetStatus'].required[?@ == 'expectedPods']
    description: The server takes a missing count as 0. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/poddisruptionbudget-without-counts.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.authentication.v1.TokenRequestStatus'].required[?@ == 'expirationTimestamp']
    description: The server sets it; a request need not. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.authentication.v1.TokenRequestStatus'].required[?@ == 'token']
    description: The server sets it; a request need not. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.apiserverinternal.v1alpha1.StorageVersion'].required[?@ == 'spec']
    description: The server accepts a StorageVersion without a spec. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/storageversion-bare.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.apiserverinternal.v1alpha1.StorageVersion'].required[?@ == 'status']
    description: The server accepts a StorageVersion without a status. Optional upstream since 1.36.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      evidence: evidence/storageversion-bare.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.certificates.v1beta1.PodCertificateRequestSpec'].required[?@ == 'pkixPublicKey']
    description: >-
      Optional upstream since 1.36, where stubPKCS10Request replaces it. Older servers have no such
      replacement.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.certificates.v1beta1.PodCertificateRequestSpec'].required[?@ == 'proofOfPossession']
    description: >-
      Optional upstream since 1.36, where stubPKCS10Request replaces it. Older servers have no such
      replacement.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.36.0/api/openapi-spec/swagger.json
      if-missing: skip

  - target: $.definitions['io.k8s.api.resource.v1beta1.DeviceRequest'].required[?@ == 'deviceClassName']
    description: >-
      Optional upstream since 1.33, where a request can list subrequests in firstAvailable instead.
      Any other request still needs it.
    remove: true
    x-specfix:
      link: https://github.com/kubernetes/kubernetes/blob/v1.33.0/api/openapi-spec/swagger.json
      if-missing: skip
