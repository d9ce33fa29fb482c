apiVersion: v1
kind: Pod
metadata:
  name: containers
  namespace: default
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: 00000000-0000-4000-8000-000000000001}]
spec:
  os: {name: linux}
  hostAliases: [{ip: 192.0.2.10, hostnames: [db.example.com]}]
  readinessGates: [{conditionType: example.com/ready}]
  imagePullSecrets: [{name: pull}]
  dnsConfig: {nameservers: [192.0.2.53], options: [{name: ndots, value: "2"}]}
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  securityContext:
    sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: block, persistentVolumeClaim: {claimName: block}}
  initContainers: [{name: setup, image: "example.com/setup:1"}]
  containers:
    - name: main
      image: example.com/web:1
      ports: [{name: http, containerPort: 8080, protocol: TCP}]
      env:
        - {name: MODE, value: fast}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: COLOUR, valueFrom: {configMapKeyRef: {name: settings, key: colour}}}
        - {name: GREETING, valueFrom: {secretKeyRef: {name: greeting, key: text}}}
      envFrom: [{configMapRef: {name: settings}}]
      resources: {limits: {cpu: "1", memory: 64Mi}, claims: [{name: gpu}]}
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      volumeMounts: [{name: scratch, mountPath: /scratch}]
      volumeDevices: [{name: block, devicePath: /dev/block}]
      livenessProbe: {httpGet: {path: /live, port: http, httpHeaders: [{name: Accept, value: text/plain}]}}
      readinessProbe: {tcpSocket: {port: 8080}}
      startupProbe: {grpc: {port: 9090}}
      lifecycle: {postStart: {exec: {command: ["true"]}}, preStop: {sleep: {seconds: 5}}}
---
apiVersion: v1
kind: Pod
metadata: {name: scheduling, namespace: default}
spec:
  containers: [{name: main, image: "example.com/web:1"}]
  schedulingGates: [{name: example.com/quota}]
  tolerations: [{key: dedicated, operator: Equal, value: web, effect: NoSchedule}]
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 10, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: zone, labelSelector: {matchExpressions: [{key: app, operator: In, values: [cache]}]}}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 50, podAffinityTerm: {topologyKey: host, labelSelector: {matchLabels: {app: web}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: volumes, namespace: default}
spec:
  serviceAccountName: web
  containers: [{name: main, image: "example.com/web:1"}]
  volumes:
    - {name: aws, awsElasticBlockStore: {volumeID: vol-1}}
    - {name: azure-disk, azureDisk: {diskName: disk, diskURI: "https://example.com/disk.vhd"}}
    - {name: azure-file, azureFile: {secretName: azure, shareName: share}}
    - {name: cephfs, cephfs: {monitors: ["192.0.2.1:6789"]}}
    - {name: cinder, cinder: {volumeID: vol-1}}
    - {name: config, configMap: {name: settings, items: [{key: colour, path: colour}]}}
    - {name: csi, csi: {driver: csi.example.com}}
    - {name: downward, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
    - name: ephemeral
      ephemeral:
        volumeClaimTemplate:
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - {name: flex, flexVolume: {driver: example.com/flex}}
    - {name: gce, gcePersistentDisk: {pdName: disk}}
    - {name: git, gitRepo: {repository: "https://example.com/site.git"}}
    - {name: gluster, glusterfs: {endpoints: gluster, path: data}}
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: iscsi, iscsi: {targetPortal: "192.0.2.2:3260", iqn: "iqn.2001-04.com.example:disk", lun: 1}}
    - {name: nfs, nfs: {server: nfs.example.com, path: /data}}
    - {name: photon, photonPersistentDisk: {pdID: disk}}
    - {name: portworx, portworxVolume: {volumeID: vol-1}}
    - {name: projected, projected: {sources: [{serviceAccountToken: {path: token}}, {secret: {name: greeting}}]}}
    - {name: quobyte, quobyte: {registry: "quobyte.example.com:7861", volume: data}}
    - {name: rbd, rbd: {monitors: ["192.0.2.1:6789"], image: data}}
    - {name: scaleio, scaleIO: {gateway: "https://example.com/api", system: main, volumeName: data, secretRef: {name: scaleio}}}
    - {name: vsphere, vsphereVolume: {volumePath: "[store] data.vmdk"}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: web, namespace: default}
template:
  spec: {containers: [{name: main, image: "example.com/web:1"}]}
