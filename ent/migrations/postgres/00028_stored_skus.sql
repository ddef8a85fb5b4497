-- +goose Up

-- The statement leaves alone what it has already done.

UPDATE sales SET former_sku = COALESCE((SELECT sku FROM goods WHERE goods.id = sales.goods_id), '') WHERE former_sku IS NULL AND review = 'APPROVED';
