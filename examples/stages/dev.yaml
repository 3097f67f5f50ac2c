stack:
  name: shop-dev
  cloud: dev
