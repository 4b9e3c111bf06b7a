apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk}
spec: {storageClassName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: bucket}
spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], csi: {driver: s3.csi.aws.com, volumeHandle: bucket}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: bucket}
spec: {storageClassName: "", volumeName: bucket, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: reader, labels: {app: reader}}
spec:
  containers: [{name: main, image: reader}]
  volumes:
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: bucket, persistentVolumeClaim: {claimName: bucket}}
