repo:
  namespace: latko
