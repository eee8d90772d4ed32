repo:
  namespace: fabricmap
  api: v2.0
