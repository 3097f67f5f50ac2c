stack:
  name: shop-staging
  cloud: staging
parameters:
  servers: 2
