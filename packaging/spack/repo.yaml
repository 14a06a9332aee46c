repo:
  namespace: tealeaf_c11
