repo:
  namespace: latko
  api: v1.0
