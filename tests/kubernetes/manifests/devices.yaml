apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec:
  selectors: [{cel: {expression: device.driver == "gpu.example.com"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu, namespace: default}
spec:
  devices:
    requests:
      - {name: main, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 1}}
      - {name: spare, firstAvailable: [{name: any, deviceClassName: gpu}]}
    constraints: [{matchAttribute: gpu.example.com/model}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu, namespace: default}
spec:
  spec:
    devices: {requests: [{name: main, exactly: {deviceClassName: gpu}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: worker-gpus}
spec:
  driver: gpu.example.com
  pool: {name: worker, generation: 1, resourceSliceCount: 1}
  nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [worker]}]}]}
  devices:
    - {name: gpu-0, attributes: {model: {string: large}}, capacity: {memory: {value: 16Gi}}}
