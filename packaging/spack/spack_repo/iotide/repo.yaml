repo:
  namespace: iotide
  api: v2.2
