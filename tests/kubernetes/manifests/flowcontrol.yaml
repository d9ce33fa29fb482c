apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: reports}
spec:
  priorityLevelConfiguration: {name: reports}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: User, user: {name: alice}}
        - {kind: Group, group: {name: operators}}
        - {kind: ServiceAccount, serviceAccount: {name: web, namespace: default}}
      resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: [default]}]
      nonResourceRules: [{verbs: [get], nonResourceURLs: [/metrics]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: reports}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 5
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
