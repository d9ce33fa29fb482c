apiVersion: v1
kind: Namespace
metadata: {name: team}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: default}
data: {colour: blue}
binaryData: {icon: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: greeting, namespace: default}
stringData: {text: hello}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web, namespace: default}
imagePullSecrets: [{name: pull}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits, namespace: default}
spec:
  limits: [{type: Container, max: {cpu: "2"}, default: {cpu: 500m}}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: default}
spec:
  hard: {pods: "10"}
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: Node
metadata: {name: worker}
spec:
  podCIDR: 10.1.0.0/24
  taints: [{key: dedicated, value: web, effect: NoSchedule}]
status:
  addresses: [{type: InternalIP, address: 192.0.2.20}]
  conditions: [{type: Ready, status: "True"}]
  daemonEndpoints: {kubeletEndpoint: {Port: 10250}}
  images: [{names: ["example.com/web:1"], sizeBytes: 1000}]
  volumesAttached: [{name: data, devicePath: /dev/sdb}]
  nodeInfo:
    architecture: amd64
    bootID: boot
    containerRuntimeVersion: containerd://2.0.0
    kernelVersion: 6.1.0
    kubeProxyVersion: v1.34.3
    kubeletVersion: v1.34.3
    machineID: machine
    operatingSystem: linux
    osImage: Linux
    systemUUID: system
---
apiVersion: v1
kind: Event
metadata: {name: pulled, namespace: default}
involvedObject: {apiVersion: v1, kind: Pod, name: web, namespace: default}
reason: Pulled
message: The image is present.
type: Normal
source: {component: kubelet}
series: {count: 2, lastObservedTime: "2025-01-01T00:01:00.000000Z"}
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: scheduled, namespace: default}
eventTime: "2025-01-01T00:00:00.000000Z"
regarding: {apiVersion: v1, kind: Pod, name: web, namespace: default}
action: Binding
reason: Scheduled
type: Normal
reportingController: example.com/scheduler
reportingInstance: scheduler-1
series: {count: 2, lastObservedTime: "2025-01-01T00:01:00.000000Z"}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader, namespace: default}
spec: {holderIdentity: web-0, leaseDurationSeconds: 15, renewTime: "2025-01-01T00:00:00.000000Z"}
