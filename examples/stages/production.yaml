stack:
  name: shop-production
  cloud: production
parameters:
  servers: 4
  flavor: 4 GB General Purpose v1
