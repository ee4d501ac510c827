# Invented tasks. None has an answer key: a blind selector compares the results.
- id: till-takings
  domain: shop
  files: [data/till-takings.csv]
  request: Add up `amount` for each `till`. Write `output/till-takings.csv` with the columns `till` and `takings`.
- id: courier-fees
  domain: shop
  files: [data/courier-fees.csv]
  request: Add up `amount` for each `courier`. Write `output/courier-fees.csv` with the columns `courier` and `fees`.
- id: gift-cards
  domain: shop
  files: [data/gift-cards.csv]
  request: Add up `amount` for each `branch`. Write `output/gift-cards.csv` with the columns `branch` and `sold`.
- id: staff-meals
  domain: shop
  files: [data/staff-meals.csv]
  request: Add up `amount` for each `team`. Write `output/staff-meals.csv` with the columns `team` and `cost`.
- id: window-cleaning
  domain: shop
  files: [data/window-cleaning.csv]
  request: Add up `amount` for each `branch`. Write `output/window-cleaning.csv` with the columns `branch` and `cost`.
- id: fuel
  domain: shop
  files: [data/fuel.csv]
  request: Add up `amount` for each `van`. Write `output/fuel.csv` with the columns `van` and `cost`.
- id: deposits
  domain: shop
  files: [data/deposits.csv]
  request: Add up `amount` for each `supplier`. Write `output/deposits.csv` with the columns `supplier` and `held`.
- id: repairs
  domain: shop
  files: [data/repairs.csv]
  request: Add up `amount` for each `branch`. Write `output/repairs.csv` with the columns `branch` and `cost`.
- id: web-orders
  domain: shop
  files: [data/web-orders.csv]
  request: Add up `amount` for each `country`. Write `output/web-orders.csv` with the columns `country` and `sales`.
- id: postage
  domain: shop
  files: [data/postage.csv]
  request: Add up `amount` for each `service`. Write `output/postage.csv` with the columns `service` and `cost`.
- id: advertising
  domain: shop
  files: [data/advertising.csv]
  request: Add up `amount` for each `channel`. Write `output/advertising.csv` with the columns `channel` and `spend`.
