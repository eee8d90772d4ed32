repo:
  namespace: fabricmap
