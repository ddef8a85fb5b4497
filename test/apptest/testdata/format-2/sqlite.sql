BEGIN TRANSACTION;
CREATE TABLE bars (
    id uuid NOT NULL,
    sale_id uuid NOT NULL,
    buyer_id uuid NOT NULL,
    PRIMARY KEY (id)
);
CREATE TABLE call_counts (
    id uuid NOT NULL,
    sale_id uuid NOT NULL,
    answer text NOT NULL,
    calls integer NOT NULL,
    PRIMARY KEY (id)
);
INSERT INTO "call_counts" VALUES('01a2cb09-1f28-7ef5-99bd-097a60bb7149','01a2cb09-1edd-7a82-aaef-cefb6dec90d1','JOIN',2);
INSERT INTO "call_counts" VALUES('01a2cb09-1822-7a7d-a4ef-9c51f6c623ed','01a2cb09-17e6-7866-9e67-e44575b28ba9','PATH',6);
INSERT INTO "call_counts" VALUES('01a2cb09-1832-7b9a-aa27-c52a1a73e1ca','01a2cb09-17e6-7866-9e67-e44575b28ba9','PURCHASE',6);
INSERT INTO "call_counts" VALUES('01a2cb09-1a53-729b-bfa7-12214fcda449','01a2cb09-1a18-7245-b751-2af706d7f3b1','PATH',1);
INSERT INTO "call_counts" VALUES('01a2cb09-1a65-78e2-8bdb-f1f83aa386b8','01a2cb09-1a18-7245-b751-2af706d7f3b1','PURCHASE',1);
INSERT INTO "call_counts" VALUES('01a2cb09-1e9d-7aea-bac7-9207385e4312','01a2cb09-1a77-7cd0-953a-511aeb56d5a8','PATH',1);
INSERT INTO "call_counts" VALUES('01a2cb09-1eb5-70a9-9d38-328f8ad85fda','01a2cb09-1a77-7cd0-953a-511aeb56d5a8','PURCHASE',1);
CREATE TABLE choices (
    id uuid NOT NULL,
    sale_id uuid NOT NULL,
    variant_id uuid NOT NULL,
    place_id uuid NOT NULL,
    round integer NOT NULL,
    rank integer NOT NULL,
    quantity integer NOT NULL,
    PRIMARY KEY (id)
);
CREATE TABLE feeds (
  id uuid NOT NULL,
  position integer NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "feeds" VALUES('01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',20);
CREATE TABLE goods (
  id uuid NOT NULL,
  sku text,
  name text NOT NULL,
  title text,
  detail text,
  image_url text,
  search_text text NOT NULL,
  price integer NOT NULL,
  currency text NOT NULL,
  stock integer,
  last_sale_id uuid,
  created_at datetime NOT NULL,
  rehearsal uuid,
  merchant_id uuid NOT NULL, variants text, idempotency_key text, input_hash blob,
  PRIMARY KEY (id),
  CONSTRAINT goods_users_merchant FOREIGN KEY (merchant_id) REFERENCES users (id),
  CONSTRAINT goods_stock CHECK (stock >= 0)
);
INSERT INTO "goods" VALUES('01a2cb09-17da-7446-b211-d7a9f5134b4a','TEA-1','紫砂壶 Café',NULL,NULL,NULL,'
紫砂壶cafe',9900,'CNY',90,'01a2cb09-17e6-7866-9e67-e44575b28ba9','2026-12-31 07:38:20.506+00:00',NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,'teapots',X'738FB2E0DE9FE5547E7B72114B7FD985C75B2EA8389E3E60D6D37FA5FCDA401B');
INSERT INTO "goods" VALUES('01a2cb09-1a06-7b2b-8239-a92edba35da7',NULL,'Shoes',NULL,NULL,NULL,'
shoes',9900,'CNY',0,'01a2cb09-1a18-7245-b751-2af706d7f3b1','2026-12-31 07:38:21.062+00:00',NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a','[{"id":"cc9c471b-2ea0-47b2-93aa-9cab4a2a7ca0","name":"41","stock":4},{"id":"527d60be-ff34-4e31-8c02-98c43f72c36c","name":"42","stock":3}]',NULL,NULL);
INSERT INTO "goods" VALUES('01a2cb09-1a70-70c8-ab01-b1d8cc5b1f51',NULL,'Kettle',NULL,NULL,NULL,'
kettle',9900,'CNY',2,'01a2cb09-1a77-7cd0-953a-511aeb56d5a8','2026-12-31 07:38:21.168+00:00',NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,NULL,NULL);
INSERT INTO "goods" VALUES('01a2cb09-1a8f-7b92-8c33-a761bdf73369',NULL,'Cup',NULL,NULL,NULL,'
cup',9900,'CNY',2,'01a2cb09-1a9c-7b9b-a64c-66be5bab6c45','2026-12-31 07:38:21.199+00:00',NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,NULL,NULL);
INSERT INTO "goods" VALUES('01a2cb09-1ec3-72cc-83bd-5a6a13bd6217',NULL,'Tray',NULL,NULL,NULL,'
tray',9900,'CNY',4,'01a2cb09-1edd-7a82-aaef-cefb6dec90d1','2026-12-31 07:38:22.275+00:00',NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,NULL,NULL);
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO "goose_db_version" VALUES(1,0,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(4,3,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(5,4,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(6,5,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(7,6,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(8,7,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(9,8,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(10,9,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(11,10,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(12,11,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(13,12,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(14,13,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(15,14,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(16,15,1,'2026-12-31 07:38:16');
INSERT INTO "goose_db_version" VALUES(17,16,1,'2026-12-31 07:38:16');
CREATE TABLE order_events (
  id uuid NOT NULL,
  order_id uuid NOT NULL,
  merchant_id uuid NOT NULL,
  position integer NOT NULL,
  kind text NOT NULL,
  status text NOT NULL,
  at datetime NOT NULL,
  actor_id uuid,
  note text, key_id uuid, reference text, note_values text,
  PRIMARY KEY (id)
);
INSERT INTO "order_events" VALUES('01a2cb09-182b-720a-882b-ba4caa785d6d','01a2cb09-1822-7a52-92a1-ac8c71817b74','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',1,'CREATED','UNPAID','2026-12-31 07:38:20.581+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-184d-7cf4-9fd5-0957f15cce3b','01a2cb09-1842-7a83-9a3a-9f565ef70ef3','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',2,'CREATED','UNPAID','2026-12-31 07:38:20.612+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-1863-7d61-9a75-691e617e0863','01a2cb09-1857-7587-902b-f20e8083de81','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',3,'CREATED','UNPAID','2026-12-31 07:38:20.643+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-1873-7027-8af1-8951bf2f02c6','01a2cb09-186e-7810-8f82-d88fd000c2d7','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',4,'CREATED','UNPAID','2026-12-31 07:38:20.658+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-188c-769f-9b92-cf8e3f1f70df','01a2cb09-1880-7869-a06f-aa1ac52b607b','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',5,'CREATED','UNPAID','2026-12-31 07:38:20.683+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-18a3-73e9-b27d-17ec98883adb','01a2cb09-189e-785b-8666-c1557bb23296','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',6,'CREATED','UNPAID','2026-12-31 07:38:20.706+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-18d5-7403-ac77-f5be2f76af3a','01a2cb09-1822-7a52-92a1-ac8c71817b74','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',7,'ADDRESS_CHANGED','UNPAID','2026-12-31 07:38:20.746+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-18e6-72ac-beae-91b98a861918','01a2cb09-1822-7a52-92a1-ac8c71817b74','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',8,'PAID','PAID','2026-12-31 07:38:20.773+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab','817b74',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-18f8-704d-b5c0-cda209385a91','01a2cb09-1822-7a52-92a1-ac8c71817b74','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',9,'SHIPPED','SHIPPED','2026-12-31 07:38:20.791+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a','Post 1',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-1910-7488-bb5c-bb174f42620a','01a2cb09-1842-7a83-9a3a-9f565ef70ef3','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',10,'ADDRESS_CHANGED','UNPAID','2026-12-31 07:38:20.815+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-1923-763a-9be2-88dbc2eba643','01a2cb09-1842-7a83-9a3a-9f565ef70ef3','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',11,'PAID','PAID','2026-12-31 07:38:20.834+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab','f70ef3',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-194e-713b-a4e6-0a9adef8fc56','01a2cb09-1842-7a83-9a3a-9f565ef70ef3','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',12,'ADDRESS_CHANGED','PAID','2026-12-31 07:38:20.857+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-195f-74cf-bd51-928ffa177707','01a2cb09-1857-7587-902b-f20e8083de81','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',13,'PAID','PAID','2026-12-31 07:38:20.894+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab','83de81',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-198f-7d06-8c02-0d3099628248','01a2cb09-1857-7587-902b-f20e8083de81','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',14,'ADDRESS_CHANGED','PAID','2026-12-31 07:38:20.933+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-19b3-7c6d-908a-9cc8b7d7ff14','01a2cb09-186e-7810-8f82-d88fd000c2d7','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',15,'PAID','PAID','2026-12-31 07:38:20.978+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab','00c2d7',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-19bf-7d2a-b09d-e6b3af862b2a','01a2cb09-186e-7810-8f82-d88fd000c2d7','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',16,'REFUNDED','REFUNDED','2026-12-31 07:38:20.991+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-19d7-75e6-ac17-980eccc07c10','01a2cb09-1880-7869-a06f-aa1ac52b607b','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',17,'CANCELLED','CANCELLED','2026-12-31 07:38:21.014+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-1a60-7367-b5a7-bbfaee88b3a2','01a2cb09-1a52-7f07-a721-3ae44b7f4992','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',18,'CREATED','UNPAID','2026-12-31 07:38:21.151+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-1eb2-79e9-b03d-dc8b3afe6a9b','01a2cb09-1e9d-7acd-910a-b8a815de8def','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',19,'CREATED','UNPAID','2026-12-31 07:38:22.242+00:00','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cb09-3542-7ed6-ab98-5aac7defce46','01a2cb09-1f30-7d15-99c5-bfa2bbaf4a6d','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',20,'CREATED','UNPAID','2026-12-31 07:38:28.024+00:00','01a2cb09-16f5-729a-b948-8fa27814dc0b',NULL,NULL,NULL,NULL);
CREATE TABLE orders (
  id uuid NOT NULL,
  status text NOT NULL,
  released bool NOT NULL DEFAULT (false),
  goods_name text NOT NULL,
  unit_price integer NOT NULL,
  currency text NOT NULL,
  quantity integer NOT NULL,
  channel text NOT NULL,
  created_at datetime NOT NULL,
  pay_by datetime NOT NULL,
  paid_at datetime,
  version integer NOT NULL,
  sale_id uuid NOT NULL,
  buyer_id uuid NOT NULL, recipient text, recipient_phone text, address text, carrier text, tracking_number text, shipped_at datetime, variant_id uuid, variant_name text, variant_sku text, person uuid,
  PRIMARY KEY (id),
  CONSTRAINT orders_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id),
  CONSTRAINT orders_users_buyer FOREIGN KEY (buyer_id) REFERENCES users (id),
  CONSTRAINT order_quantity CHECK (quantity > 0)
);
INSERT INTO "orders" VALUES('01a2cb09-1822-7a52-92a1-ac8c71817b74','SHIPPED',0,'紫砂壶 Café',990,'CNY',1,'OTHER','2026-12-31 07:38:20.581+00:00','2026-12-31 08:38:20.581+00:00','2026-12-31 07:38:20.773+00:00',11,'01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-157b-712d-9558-4507adbf310d','Front desk','+8613800138000','1 Sample Road','Post','1','2026-12-31 07:38:20.791+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-1842-7a83-9a3a-9f565ef70ef3','PAID',0,'紫砂壶 Café',990,'CNY',1,'OTHER','2026-12-31 07:38:20.612+00:00','2026-12-31 08:38:20.612+00:00','2026-12-31 07:38:20.834+00:00',14,'01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-157b-712d-9558-4507adbf310d','Front desk','+8613800138000','2 Sample Road',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-1857-7587-902b-f20e8083de81','PAID',0,'紫砂壶 Café',990,'CNY',1,'OTHER','2026-12-31 07:38:20.643+00:00','2026-12-31 08:38:20.643+00:00','2026-12-31 07:38:20.894+00:00',16,'01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-157b-712d-9558-4507adbf310d','Front desk','+8613800138000','3 Sample Road',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-186e-7810-8f82-d88fd000c2d7','REFUNDED',1,'紫砂壶 Café',990,'CNY',1,'OTHER','2026-12-31 07:38:20.658+00:00','2026-12-31 08:38:20.658+00:00','2026-12-31 07:38:20.978+00:00',18,'01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-1880-7869-a06f-aa1ac52b607b','CANCELLED',1,'紫砂壶 Café',990,'CNY',1,'OTHER','2026-12-31 07:38:20.683+00:00','2026-12-31 08:38:20.683+00:00',NULL,19,'01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-189e-785b-8666-c1557bb23296','UNPAID',0,'紫砂壶 Café',990,'CNY',1,'OTHER','2026-12-31 07:38:20.706+00:00','2026-12-31 08:38:20.706+00:00',NULL,8,'01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-1a52-7f07-a721-3ae44b7f4992','UNPAID',0,'Shoes',990,'CNY',1,'OTHER','2026-12-31 07:38:21.151+00:00','2026-12-31 08:38:21.151+00:00',NULL,3,'01a2cb09-1a18-7245-b751-2af706d7f3b1','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL,NULL,NULL,'cc9c471b-2ea0-47b2-93aa-9cab4a2a7ca0','41',NULL,NULL);
INSERT INTO "orders" VALUES('01a2cb09-1e9d-7acd-910a-b8a815de8def','UNPAID',0,'Kettle',990,'CNY',1,'OTHER','2026-12-31 07:38:22.242+00:00','2026-12-31 08:38:22.242+00:00',NULL,3,'01a2cb09-1a77-7cd0-953a-511aeb56d5a8','01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'063afd3c-900c-da7f-575c-60dc2c991638');
INSERT INTO "orders" VALUES('01a2cb09-1f30-7d15-99c5-bfa2bbaf4a6d','UNPAID',0,'Tray',990,'CNY',1,'OTHER','2026-12-31 07:38:28.024+00:00','2026-12-31 08:38:28.024+00:00',NULL,5,'01a2cb09-1edd-7a82-aaef-cefb6dec90d1','01a2cb09-16f5-729a-b948-8fa27814dc0b',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE past_revisions (
  id uuid NOT NULL,
  replaced_at datetime NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "past_revisions" VALUES('01a2cb09-1809-7ef1-a89d-3090cfe7466c','2026-12-31 07:38:20.581+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1825-7f15-b9ac-3432552094c4','2026-12-31 07:38:20.612+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-184b-70ac-84b9-7eaf4c790df5','2026-12-31 07:38:20.643+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1863-7a5f-a95d-5172b85d7a5e','2026-12-31 07:38:20.658+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1872-7c7e-996c-c79dfcbdd849','2026-12-31 07:38:20.683+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-188c-73e1-9143-3b36c335e042','2026-12-31 07:38:20.706+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-18a3-70e5-bd3a-5000d311fcb7','2026-12-31 07:38:20.746+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-18cd-7606-9da4-c3689876a57f','2026-12-31 07:38:20.773+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-18e5-7ef1-9601-0f76e7725003','2026-12-31 07:38:20.791+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-18f7-7c70-95e8-b000d54c5889','2026-12-31 07:38:20.815+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1910-7171-b6ab-f0cda5bceef2','2026-12-31 07:38:20.834+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1923-7339-bc70-c5bc4f4f630b','2026-12-31 07:38:20.857+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1947-78eb-b029-7645b5fa491c','2026-12-31 07:38:20.894+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-195f-71e4-a33a-4cef004c83b6','2026-12-31 07:38:20.933+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-198f-78b3-badc-b73de9ce5fbd','2026-12-31 07:38:20.978+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-19b3-7930-9647-1cbd4dce4252','2026-12-31 07:38:20.991+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-19bf-7a20-bc04-8c2be7d3c0c4','2026-12-31 07:38:21.014+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1a39-75bd-8ea5-f7ab7dd3b5ce','2026-12-31 07:38:21.151+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1a84-7d24-8c1b-1ffef91b3f25','2026-12-31 07:38:22.242+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1efc-7742-9fe4-7f7862c35054','2026-12-31 07:38:22.356+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1f15-71a0-bc02-75538beadbf2','2026-12-31 07:38:22.384+00:00');
INSERT INTO "past_revisions" VALUES('01a2cb09-1f31-70c1-9234-ae8b0925a75e','2026-12-31 07:38:28.024+00:00');
CREATE TABLE payments (
  id uuid NOT NULL,
  order_id uuid NOT NULL,
  attempt integer NOT NULL,
  provider text NOT NULL,
  reference text,
  url text,
  return_url text,
  status text NOT NULL,
  amount integer NOT NULL,
  currency text NOT NULL,
  accepted bool NOT NULL DEFAULT false,
  refund text NOT NULL DEFAULT 'NONE',
  created_at datetime NOT NULL,
  paid_at datetime,
  due_at datetime, unanswered_ms integer NOT NULL DEFAULT (0), waited_until datetime, problem text, refund_tries integer NOT NULL DEFAULT (0), failed_refunds integer NOT NULL DEFAULT (0),
  PRIMARY KEY (id),
  CONSTRAINT payments_orders_order FOREIGN KEY (order_id) REFERENCES orders (id)
);
INSERT INTO "payments" VALUES('01a2cb09-18e5-786f-8009-a63d564068c6','01a2cb09-1822-7a52-92a1-ac8c71817b74',0,'MANUAL','817b74',NULL,NULL,'PAID',990,'CNY',1,'NONE','2026-12-31 07:38:20.773+00:00','2026-12-31 07:38:20.773+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cb09-1922-7b7d-81b9-c1a9f7e68d01','01a2cb09-1842-7a83-9a3a-9f565ef70ef3',0,'MANUAL','f70ef3',NULL,NULL,'PAID',990,'CNY',1,'NONE','2026-12-31 07:38:20.834+00:00','2026-12-31 07:38:20.834+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cb09-195e-7a5b-8226-777efaa3ccff','01a2cb09-1857-7587-902b-f20e8083de81',0,'MANUAL','83de81',NULL,NULL,'PAID',990,'CNY',1,'NONE','2026-12-31 07:38:20.894+00:00','2026-12-31 07:38:20.894+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cb09-19b3-71e9-b481-276dedf8c75f','01a2cb09-186e-7810-8f82-d88fd000c2d7',0,'MANUAL','00c2d7',NULL,NULL,'PAID',990,'CNY',1,'DONE','2026-12-31 07:38:20.978+00:00','2026-12-31 07:38:20.978+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cb09-19e3-774e-9177-17f6daa601a7','01a2cb09-189e-785b-8666-c1557bb23296',1,'SANDBOX','01a2cb09-19e3-774e-9177-17f6daa601a7','http://127.0.0.1:40741/payments/sandbox/AaLLCRnjd06Rdxf22qYBp2a261t4xuOBM4fDXQZAFFA','http://127.0.0.1:40741/','OPEN',990,'CNY',0,'NONE','2026-12-31 07:38:21.027+00:00',NULL,'2026-12-31 07:38:31.027+00:00',0,NULL,NULL,0,0);
CREATE TABLE phone_codes (
    id uuid NOT NULL,
    phone uuid NOT NULL,
    address uuid NOT NULL,
    digits uuid NOT NULL,
    tries integer NOT NULL DEFAULT (0),
    spent bool NOT NULL DEFAULT (false),
    sent_at datetime NOT NULL,
    PRIMARY KEY (id)
);
CREATE TABLE places (
  id uuid NOT NULL,
  sale_id uuid NOT NULL,
  buyer_id uuid NOT NULL,
  quantity integer NOT NULL,
  channel text NOT NULL,
  rank integer NOT NULL,
  round integer NOT NULL,
  status text NOT NULL,
  drawn bool NOT NULL,
  free integer NOT NULL DEFAULT 0,
  joined_at datetime NOT NULL,
  version integer NOT NULL, choices text, person uuid, ordered_version integer NOT NULL DEFAULT (0), excluded_at_turn bool NOT NULL DEFAULT (false),
  PRIMARY KEY (id),
  CONSTRAINT places_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id),
  CONSTRAINT places_users_buyer FOREIGN KEY (buyer_id) REFERENCES users (id)
);
INSERT INTO "places" VALUES('01a2cb09-1f14-7dcf-b9e2-c743daf0ff34','01a2cb09-1edd-7a82-aaef-cefb6dec90d1','01a2cb09-157b-712d-9558-4507adbf310d',1,'OTHER',3290841630255273654,0,'WAITING',1,0,'2026-12-31 07:38:22.356+00:00',3,NULL,NULL,0,0);
INSERT INTO "places" VALUES('01a2cb09-1f30-7d15-99c5-bfa2bbaf4a6d','01a2cb09-1edd-7a82-aaef-cefb6dec90d1','01a2cb09-16f5-729a-b948-8fa27814dc0b',1,'OTHER',1615485243904086919,0,'ORDERED',1,1,'2026-12-31 07:38:22.384+00:00',5,NULL,NULL,5,0);
CREATE TABLE refusals (
  id uuid NOT NULL,
  code text NOT NULL,
  version integer NOT NULL,
  sale_id uuid NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT refusals_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id)
);
CREATE TABLE sale_events (
  id uuid NOT NULL,
  version integer NOT NULL,
  kind text NOT NULL,
  at datetime NOT NULL,
  actor_id uuid,
  note text,
  sale_id uuid NOT NULL, key_id uuid, note_values text,
  PRIMARY KEY (id),
  CONSTRAINT sale_events_sales_sale FOREIGN KEY (sale_id) REFERENCES sales (id) ON DELETE CASCADE
);
INSERT INTO "sale_events" VALUES('01a2cb09-17e6-7b09-a5cf-999014f04885',1,'SUBMITTED','2026-12-31 07:38:20.518+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,'01a2cb09-17e6-7866-9e67-e44575b28ba9',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1809-7da5-913e-1ae26812d0cb',2,'APPROVED','2026-12-31 07:38:20.547+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab',NULL,'01a2cb09-17e6-7866-9e67-e44575b28ba9',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1a18-772f-9e5f-0eff7a7d1a3f',1,'SUBMITTED','2026-12-31 07:38:21.08+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,'01a2cb09-1a18-7245-b751-2af706d7f3b1',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1a39-74ab-98af-891ec72996ec',2,'APPROVED','2026-12-31 07:38:21.112+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab',NULL,'01a2cb09-1a18-7245-b751-2af706d7f3b1',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1a78-7183-a3c0-df6129e855a2',1,'SUBMITTED','2026-12-31 07:38:21.175+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,'01a2cb09-1a77-7cd0-953a-511aeb56d5a8',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1a84-7b8b-ae45-eddd3f500bca',2,'APPROVED','2026-12-31 07:38:21.185+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab',NULL,'01a2cb09-1a77-7cd0-953a-511aeb56d5a8',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1a9d-705c-87b2-021f2c60497c',1,'SUBMITTED','2026-12-31 07:38:21.212+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,'01a2cb09-1a9c-7b9b-a64c-66be5bab6c45',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1aaa-7a66-a419-e808f2da610c',2,'APPROVED','2026-12-31 07:38:21.226+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab',NULL,'01a2cb09-1a9c-7b9b-a64c-66be5bab6c45',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1edd-7e22-9e6c-036a75b575e7',1,'SUBMITTED','2026-12-31 07:38:22.301+00:00','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,'01a2cb09-1edd-7a82-aaef-cefb6dec90d1',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cb09-1efc-7647-a664-1215e4baf6e3',2,'APPROVED','2026-12-31 07:38:22.332+00:00','01a2cb09-0dde-76a0-b58c-ea860d2cfbab',NULL,'01a2cb09-1edd-7a82-aaef-cefb6dec90d1',NULL,NULL);
CREATE TABLE sales (
  id uuid NOT NULL,
  merchant_id uuid NOT NULL,
  price integer NOT NULL,
  currency text NOT NULL,
  starts_at datetime NOT NULL,
  ends_at datetime NOT NULL,
  per_buyer_limit integer NOT NULL DEFAULT (0),
  pay_within_seconds integer NOT NULL,
  review text NOT NULL DEFAULT ('PENDING'),
  review_note text,
  paused bool NOT NULL DEFAULT (false),
  active bool NOT NULL DEFAULT (false),
  stock integer NOT NULL,
  remaining integer NOT NULL,
  unpaid integer NOT NULL DEFAULT (0),
  returned integer NOT NULL DEFAULT (0),
  version integer NOT NULL DEFAULT (1),
  freed_version integer NOT NULL DEFAULT (0),
  created_at datetime NOT NULL,
  rehearsal uuid,
  goods_id uuid NOT NULL, captcha_kinds integer NOT NULL DEFAULT 0, admission text NOT NULL DEFAULT 'FIRST_COME', seed blob, drawn_at datetime, waiting integer NOT NULL DEFAULT 0, round integer NOT NULL DEFAULT 0, revision uuid, variants text, merchant_suspended bool NOT NULL DEFAULT (false), pass_until datetime, barred integer NOT NULL DEFAULT (0), disqualified integer NOT NULL DEFAULT (0), sold_out_at datetime, idempotency_key text, input_hash blob,
  PRIMARY KEY (id),
  CONSTRAINT sales_goods_goods FOREIGN KEY (goods_id) REFERENCES goods (id),
  CONSTRAINT sale_units CHECK (remaining >= 0 AND unpaid >= 0 AND returned >= 0 AND remaining + unpaid + returned <= stock)
);
INSERT INTO "sales" VALUES('01a2cb09-17e6-7866-9e67-e44575b28ba9','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',990,'CNY','2026-12-31 07:37:20+00:00','2126-01-01 00:00:00+00:00',7,3600,'APPROVED',NULL,0,1,10,6,1,0,19,19,'2026-12-31 07:38:20.518+00:00',NULL,'01a2cb09-17da-7446-b211-d7a9f5134b4a',0,'FIRST_COME',NULL,NULL,0,0,'01a2cb09-19d7-72ff-8b48-c8ac7c607632',NULL,0,NULL,0,0,NULL,'teapot sale',X'3828D6EB4636AAE06DADDC31DE521C57BD8582BDBDBD38A9F11AB412BBA3810C');
INSERT INTO "sales" VALUES('01a2cb09-1a18-7245-b751-2af706d7f3b1','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',990,'CNY','2026-12-31 07:37:21+00:00','2126-01-01 00:00:00+00:00',0,3600,'APPROVED',NULL,0,1,3,2,1,0,3,3,'2026-12-31 07:38:21.08+00:00',NULL,'01a2cb09-1a06-7b2b-8239-a92edba35da7',0,'FIRST_COME',NULL,NULL,0,0,'01a2cb09-1a60-7025-95a4-73b90a99bf91','[{"id":"cc9c471b-2ea0-47b2-93aa-9cab4a2a7ca0","stock":1,"remaining":0,"unpaid":1},{"id":"527d60be-ff34-4e31-8c02-98c43f72c36c","stock":2,"remaining":2}]',0,NULL,0,0,NULL,NULL,NULL);
INSERT INTO "sales" VALUES('01a2cb09-1a77-7cd0-953a-511aeb56d5a8','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',990,'CNY','2026-12-31 07:37:21+00:00','2126-01-01 00:00:00+00:00',1,3600,'APPROVED',NULL,0,1,3,2,1,0,3,3,'2026-12-31 07:38:21.175+00:00',NULL,'01a2cb09-1a70-70c8-ab01-b1d8cc5b1f51',0,'FIRST_COME',NULL,NULL,0,0,'01a2cb09-1eb2-74d5-9ef8-bc3ce9e74ad5',NULL,0,'2126-01-01 00:00:00+00:00',0,0,NULL,NULL,NULL);
INSERT INTO "sales" VALUES('01a2cb09-1a9c-7b9b-a64c-66be5bab6c45','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',990,'CNY','2026-12-31 07:37:21+00:00','2126-01-01 00:00:00+00:00',1,3600,'APPROVED',NULL,0,1,3,3,0,0,2,0,'2026-12-31 07:38:21.212+00:00',NULL,'01a2cb09-1a8f-7b92-8c33-a761bdf73369',0,'FIRST_COME',NULL,NULL,0,0,'01a2cb09-1aaa-7b4c-bd11-ea4b25c0fa4d',NULL,0,'2100-01-01 00:00:00+00:00',0,0,NULL,NULL,NULL);
INSERT INTO "sales" VALUES('01a2cb09-1edd-7a82-aaef-cefb6dec90d1','01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',990,'CNY','2026-12-31 07:38:28+00:00','2126-01-01 00:00:00+00:00',1,3600,'APPROVED',NULL,0,1,1,0,1,0,5,0,'2026-12-31 07:38:22.301+00:00',NULL,'01a2cb09-1ec3-72cc-83bd-5a6a13bd6217',0,'LINE',X'9E49FDAC750BE48C472DCE0C58BBE1CE50DE8BBF4CC60C04CDC6C2DEDBC95300','2026-12-31 07:38:28.024+00:00',1,0,'01a2cb09-353a-7830-a45e-066af59877e6',NULL,0,NULL,0,0,'2026-12-31 07:38:28.024+00:00',NULL,NULL);
CREATE TABLE sandbox_payments (
  id uuid NOT NULL,
  amount integer NOT NULL,
  currency text NOT NULL,
  description text NOT NULL,
  return_url text NOT NULL,
  status text NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "sandbox_payments" VALUES('01a2cb09-19e3-774e-9177-17f6daa601a7',990,'CNY','紫砂壶 Café','http://127.0.0.1:40741/','open');
CREATE TABLE sessions (
  id uuid NOT NULL,
  refresh_hash blob,
  previous_hash blob,
  expires_at datetime NOT NULL,
  ended bool NOT NULL DEFAULT (false),
  changed_at datetime,
  user_id uuid NOT NULL, `key_name` text NULL, `key_hash` blob NULL, `read_only` bool NOT NULL DEFAULT (false), scopes text,
  PRIMARY KEY (id),
  CONSTRAINT sessions_users_user FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "sessions" VALUES('01a2cb09-11e3-71c4-bbfa-073c30887211',X'6B1B03155B7109C908FEB1FA0C037CE2F2969FFD54E607CF51E6F6FA3EE79F82',NULL,'2027-01-30 07:38:18.979+00:00',0,NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a',NULL,NULL,0,NULL);
INSERT INTO "sessions" VALUES('01a2cb09-13a9-769b-93f2-97c24cd19789',X'B4EC1ABEB78BF87E0DD3E83EEECAB2C427F73E5137E4A3FE26E6A479DDD3E563',NULL,'2027-01-30 07:38:19.433+00:00',0,NULL,'01a2cb09-0dde-76a0-b58c-ea860d2cfbab',NULL,NULL,0,NULL);
INSERT INTO "sessions" VALUES('01a2cb09-1586-7ac2-839b-b0a6a648a21d',X'7973773A5283BF4B8172E7BE65894EE0218A4D5FCBED58660D7968355EFC1AC6',NULL,'2027-01-30 07:38:19.91+00:00',0,NULL,'01a2cb09-157b-712d-9558-4507adbf310d',NULL,NULL,0,NULL);
INSERT INTO "sessions" VALUES('01a2cb09-177c-77de-84a0-8cec6bd34662',X'2253FE64E64303401A93084309AFF71F5961E7ACFB4FAF8014D54AC45D265D58',NULL,'2027-01-30 07:38:20.412+00:00',0,NULL,'01a2cb09-16f5-729a-b948-8fa27814dc0b',NULL,NULL,0,NULL);
INSERT INTO "sessions" VALUES('01a2cb09-17a9-72b7-933f-1e61c63ae5fc',NULL,NULL,'9000-01-01 00:00:00+00:00',0,NULL,'01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a','Warehouse',X'B90BFE5D5DEC2A7ED6BFFE5EAABBDA76A7552A8B05EC9E4C13ABFB303BA00719',0,'CATALOG ORDERS');
CREATE TABLE settings (
  id text NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "settings" VALUES('location','a SQLite file');
INSERT INTO "settings" VALUES('installation','TRUMDRX5S4LETXP2YTLTAWSBRQ');
INSERT INTO "settings" VALUES('shop','1be3e3a7cc915620bff2fc8ca5c4154a');
INSERT INTO "settings" VALUES('phone region','CN');
INSERT INTO "settings" VALUES('secret hash','5596e4cf2080b1e35e81d9e28d63b67ca994c197b6027e226eb3c347f54bbdca');
CREATE TABLE users (
  id uuid NOT NULL,
  phone text,
  password_hash text,
  nickname text NOT NULL,
  avatar_url text,
  role text NOT NULL,
  registered_at datetime NOT NULL,
  last_login_at datetime,
  login_count integer NOT NULL DEFAULT (0),
  rehearsal uuid, suspended bool NOT NULL DEFAULT (false), `issuer` text NULL, `external_id` text NULL, `erased` bool NOT NULL DEFAULT (false), vouched bool NOT NULL DEFAULT (false), pass_secret text, previous_pass_secret text,
  PRIMARY KEY (id)
);
INSERT INTO "users" VALUES('01a2cb09-0aee-75f2-98b7-2dd1be9cfd9a','+8613800138001','$argon2id$v=19$m=19456,t=2,p=1$gLMGQZ3tRbChA/6o1v537Q$l5muG54mLmt7Lt9Ds4ioPK8386GWwdyZ3I7a46xBLz0','User LW5Y5U',NULL,'MERCHANT','2026-12-31 07:38:17.198+00:00','2026-12-31 07:38:18.979+00:00',1,NULL,0,NULL,NULL,0,1,'62E3LFQ5OZRX6KI5UEZ7HPECNXT3L523VR3B4N4MLVRZ722VECX3','');
INSERT INTO "users" VALUES('01a2cb09-0dde-76a0-b58c-ea860d2cfbab','+8613800138002','$argon2id$v=19$m=19456,t=2,p=1$53cVVbVFOSLtK/jjr103DQ$u27DY4g5NTWOp34yiHyaTkobjxl2P5oAcRxPPR3SFD4','User BZXJR6',NULL,'OPERATOR','2026-12-31 07:38:17.95+00:00','2026-12-31 07:38:19.433+00:00',1,NULL,0,NULL,NULL,0,1,NULL,NULL);
INSERT INTO "users" VALUES('01a2cb09-157b-712d-9558-4507adbf310d','+8613800138010','$argon2id$v=19$m=19456,t=2,p=1$Y1Dvwqgo9EVlESvuMzSj7A$BCj2nDNF58BkmjiCb9ftj2c6kUvfkkAIMR+PUHq82LQ','User KXU5P2',NULL,'BUYER','2026-12-31 07:38:19.899+00:00','2026-12-31 07:38:19.91+00:00',1,NULL,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "users" VALUES('01a2cb09-16f5-729a-b948-8fa27814dc0b','+8613800138011','$argon2id$v=19$m=19456,t=2,p=1$0wMLVNkUam+BHmela3QrGQ$gcWm1TjBl7PLbNE+nT0vlYkuOuyuwoQ2Y1YyvsY0MVY','User WCHZTR',NULL,'BUYER','2026-12-31 07:38:20.277+00:00','2026-12-31 07:38:20.412+00:00',1,NULL,0,NULL,NULL,0,0,NULL,NULL);
CREATE TABLE webhooks (
  id uuid NOT NULL,
  url text NOT NULL,
  secret text NOT NULL,
  created_at datetime NOT NULL,
  position integer NOT NULL,
  message_end integer NOT NULL,
  replays integer NOT NULL DEFAULT (0),
  lease uuid NULL,
  due_at datetime NOT NULL,
  failures integer NOT NULL DEFAULT (0),
  delivered_at datetime NULL,
  last_error text NULL,
  last_error_at datetime NULL,
  merchant_id uuid NOT NULL, previous_secret text, rotated_at datetime,
  PRIMARY KEY (id),
  CONSTRAINT webhooks_users_merchant FOREIGN KEY (merchant_id) REFERENCES users (id) ON DELETE NO ACTION
);
CREATE INDEX goods_created_at_id ON goods (created_at, id);
CREATE INDEX goods_merchant_id_created_at ON goods (merchant_id, created_at);
CREATE INDEX order_sale_id_version ON orders (sale_id, version);
CREATE INDEX order_status_pay_by ON orders (status, pay_by);
CREATE INDEX refusal_sale_id_version ON refusals (sale_id, version);
CREATE INDEX sale_active ON sales (active);
CREATE INDEX sale_goods_id ON sales (goods_id);
CREATE INDEX sale_starts_at_id ON sales (starts_at, id);
CREATE INDEX sale_merchant_id_created_at ON sales (merchant_id, created_at);
CREATE INDEX session_user_id ON sessions (user_id);
CREATE INDEX session_changed_at ON sessions (changed_at);
CREATE INDEX session_expires_at ON sessions (expires_at);
CREATE UNIQUE INDEX users_phone_key ON users (phone);
CREATE INDEX user_role ON users (role);
CREATE INDEX saleevent_sale_id_version ON sale_events (sale_id, version);
CREATE UNIQUE INDEX payment_order_id_attempt ON payments (order_id, attempt);
CREATE INDEX payment_due_at ON payments (due_at);
CREATE INDEX orderevent_order_id ON order_events (order_id);
CREATE UNIQUE INDEX orderevent_merchant_id_position ON order_events (merchant_id, position);
CREATE UNIQUE INDEX `user_issuer_external_id` ON `users` (`issuer`, `external_id`);
CREATE INDEX webhook_merchant_id ON webhooks (merchant_id);
CREATE INDEX place_buyer_id ON places (buyer_id);
CREATE INDEX place_sale_id_version ON places (sale_id, version);
CREATE INDEX place_sale_id_round_status_rank_id ON places (sale_id, round, status, rank, id);
CREATE INDEX order_buyer_id_sale_id ON orders (buyer_id, sale_id);
CREATE INDEX pastrevision_replaced_at ON past_revisions (replaced_at);
CREATE INDEX choice_sale_id_variant_id_round_rank_place_id ON choices (sale_id, variant_id, round, rank, place_id);
CREATE INDEX order_person ON orders (person) WHERE person IS NOT NULL;
CREATE INDEX place_person ON places (person) WHERE person IS NOT NULL;
CREATE INDEX place_sale_id_joined_at_id ON places (sale_id, joined_at, id);
CREATE UNIQUE INDEX bar_buyer_id_sale_id ON bars (buyer_id, sale_id);
CREATE UNIQUE INDEX goods_merchant_id_idempotency_key ON goods (merchant_id, idempotency_key);
CREATE UNIQUE INDEX sale_merchant_id_idempotency_key ON sales (merchant_id, idempotency_key);
CREATE INDEX orderevent_reference ON order_events (reference) WHERE reference IS NOT NULL;
CREATE INDEX payment_reference ON payments (reference);
CREATE INDEX payment_refund ON payments (refund) WHERE refund <> 'NONE';
CREATE INDEX order_with_address ON orders (sale_id, status, created_at, id) WHERE address IS NOT NULL;
CREATE INDEX order_without_address ON orders (sale_id, status, created_at, id) WHERE address IS NULL;
CREATE INDEX callcount_sale_id ON call_counts (sale_id);
CREATE INDEX phonecode_phone_sent_at ON phone_codes (phone, sent_at);
CREATE INDEX phonecode_address_sent_at ON phone_codes (address, sent_at);
CREATE INDEX phonecode_sent_at ON phone_codes (sent_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('goose_db_version',17);
COMMIT;
