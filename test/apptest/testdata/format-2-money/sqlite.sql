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
INSERT INTO "call_counts" VALUES('01a2cbbb-439e-7d54-b365-5e9f2f0b1ca4','01a2cbbb-4387-726a-b337-09c74484a439','PATH',2);
INSERT INTO "call_counts" VALUES('01a2cbbb-43a2-749f-b958-8892f777c775','01a2cbbb-4387-726a-b337-09c74484a439','PURCHASE',2);
INSERT INTO "call_counts" VALUES('01a2cbbb-457c-7164-8f01-fc1c0e3c46de','01a2cbbb-4387-726a-b337-09c74484a439','PATH',1);
INSERT INTO "call_counts" VALUES('01a2cbbb-458a-779b-b656-c19d8345cf4c','01a2cbbb-4387-726a-b337-09c74484a439','PURCHASE',1);
INSERT INTO "call_counts" VALUES('01a2cbbb-463b-7e1d-bf58-36f980880998','01a2cbbb-4387-726a-b337-09c74484a439','PATH',6);
INSERT INTO "call_counts" VALUES('01a2cbbb-4641-7474-8fbf-dd29d8c81fca','01a2cbbb-4387-726a-b337-09c74484a439','PURCHASE',6);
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
INSERT INTO "feeds" VALUES('01a2cbbb-425c-7152-be2a-5d0f3e90646d',22);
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
INSERT INTO "goods" VALUES('01a2cbbb-4382-7a91-a965-14b9133321ab',NULL,'Teapot',NULL,NULL,NULL,'
teapot',9900,'CNY',99980,'01a2cbbb-4387-726a-b337-09c74484a439','2026-12-31 10:52:57.09+00:00',NULL,'01a2cbbb-425c-7152-be2a-5d0f3e90646d',NULL,NULL,NULL);
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO "goose_db_version" VALUES(1,0,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(4,3,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(5,4,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(6,5,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(7,6,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(8,7,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(9,8,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(10,9,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(11,10,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(12,11,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(13,12,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(14,13,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(15,14,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(16,15,1,'2026-12-31 10:52:56');
INSERT INTO "goose_db_version" VALUES(17,16,1,'2026-12-31 10:52:56');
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
INSERT INTO "order_events" VALUES('01a2cbbb-43a0-7547-8b9d-f6d921a87194','01a2cbbb-439e-7d11-9f0c-0639746cc0f0','01a2cbbb-425c-7152-be2a-5d0f3e90646d',1,'CREATED','UNPAID','2026-12-31 10:52:57.119+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-43ae-7ce4-b59f-8d97d7e98b1b','01a2cbbb-439e-7d11-9f0c-0639746cc0f0','01a2cbbb-425c-7152-be2a-5d0f3e90646d',2,'PAID','PAID','2026-12-31 10:52:57.134+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-43b4-7e26-8e92-21e5218118f6','01a2cbbb-43b3-7b92-bd67-6e131be6a933','01a2cbbb-425c-7152-be2a-5d0f3e90646d',3,'CREATED','UNPAID','2026-12-31 10:52:57.14+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-43c9-7832-8a5d-38552eb5f38b','01a2cbbb-43b3-7b92-bd67-6e131be6a933','01a2cbbb-425c-7152-be2a-5d0f3e90646d',4,'PAID','PAID','2026-12-31 10:52:57.16+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-43d0-7612-9214-3e3c6194a22e','01a2cbbb-43b3-7b92-bd67-6e131be6a933','01a2cbbb-425c-7152-be2a-5d0f3e90646d',5,'REFUNDED','REFUNDED','2026-12-31 10:52:57.167+00:00','01a2cbbb-425c-7152-be2a-5d0f3e90646d','Changed their mind',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-457d-7c7e-8b9c-f8c2de7e4eb5','01a2cbbb-457c-713a-958f-be88f8d892bb','01a2cbbb-425c-7152-be2a-5d0f3e90646d',6,'CREATED','UNPAID','2026-12-31 10:52:57.596+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-45c6-7065-9c38-b4fb926131bd','01a2cbbb-457c-713a-958f-be88f8d892bb','01a2cbbb-425c-7152-be2a-5d0f3e90646d',7,'PAID','PAID','2026-12-31 10:52:57.666+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-463e-73b0-945c-69062e6df437','01a2cbbb-463b-7c7c-8806-6e1980862025','01a2cbbb-425c-7152-be2a-5d0f3e90646d',8,'CREATED','UNPAID','2026-12-31 10:52:57.788+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-466e-7d18-9448-0ceea37d678f','01a2cbbb-463b-7c7c-8806-6e1980862025','01a2cbbb-425c-7152-be2a-5d0f3e90646d',9,'PAID','PAID','2026-12-31 10:52:57.835+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-467c-7353-8445-127d3e66ee0e','01a2cbbb-467a-7d04-be00-0c1609386c9e','01a2cbbb-425c-7152-be2a-5d0f3e90646d',10,'CREATED','UNPAID','2026-12-31 10:52:57.851+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-4698-73ba-9869-792eafcad967','01a2cbbb-467a-7d04-be00-0c1609386c9e','01a2cbbb-425c-7152-be2a-5d0f3e90646d',11,'PAID','PAID','2026-12-31 10:52:57.878+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-46a8-71c7-b4ae-70601a80867a','01a2cbbb-46a1-7e5e-82e2-ec189535c250','01a2cbbb-425c-7152-be2a-5d0f3e90646d',12,'CREATED','UNPAID','2026-12-31 10:52:57.895+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-46c7-76e6-a2a2-9c0be58b905d','01a2cbbb-46a1-7e5e-82e2-ec189535c250','01a2cbbb-425c-7152-be2a-5d0f3e90646d',13,'PAID','PAID','2026-12-31 10:52:57.926+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-46d1-768e-95b5-5d39965f03a9','01a2cbbb-46d0-7326-a371-f5129feee770','01a2cbbb-425c-7152-be2a-5d0f3e90646d',14,'CREATED','UNPAID','2026-12-31 10:52:57.936+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-46f8-7070-a6bb-e08c9b5d14ed','01a2cbbb-46d0-7326-a371-f5129feee770','01a2cbbb-425c-7152-be2a-5d0f3e90646d',15,'PAID','PAID','2026-12-31 10:52:57.975+00:00',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-4706-786f-9070-f5d94f10aa5a','01a2cbbb-467a-7d04-be00-0c1609386c9e','01a2cbbb-425c-7152-be2a-5d0f3e90646d',16,'REFUNDED','REFUNDED','2026-12-31 10:52:57.989+00:00','01a2cbbb-425c-7152-be2a-5d0f3e90646d','Changed their mind',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-48dc-7bec-9d9a-fa4d5ea1e620','01a2cbbb-46d0-7326-a371-f5129feee770','01a2cbbb-425c-7152-be2a-5d0f3e90646d',17,'REFUNDED','REFUNDED','2026-12-31 10:52:58.458+00:00','01a2cbbb-425c-7152-be2a-5d0f3e90646d','Changed their mind',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-5672-7cb9-9453-fb595b4cf6fe','01a2cbbb-46d0-7326-a371-f5129feee770','01a2cbbb-425c-7152-be2a-5d0f3e90646d',18,'REFUND_FAILED','REFUNDED','2026-12-31 10:53:01.93+00:00',NULL,'The refund failed at Stripe (insufficient_funds).',NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-568d-7cbe-b13f-c69d52d25fef','01a2cbbb-568b-77ce-af3f-9d6310739ac9','01a2cbbb-425c-7152-be2a-5d0f3e90646d',19,'CREATED','UNPAID','2026-12-31 10:53:01.964+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-57c6-715e-a7bf-9c0792dea563','01a2cbbb-568b-77ce-af3f-9d6310739ac9','01a2cbbb-425c-7152-be2a-5d0f3e90646d',20,'PAYMENT_RETURNED','UNPAID','2026-12-31 10:53:02.277+00:00',NULL,'CNY 9.89',NULL,NULL,'[{"name":"amount","value":"CNY 9.89"}]');
INSERT INTO "order_events" VALUES('01a2cbbb-5a6a-7d61-b8bf-2b91058052cc','01a2cbbb-5a64-7ac7-aaf3-02543b0b00b9','01a2cbbb-425c-7152-be2a-5d0f3e90646d',21,'CREATED','UNPAID','2026-12-31 10:53:02.949+00:00','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL);
INSERT INTO "order_events" VALUES('01a2cbbb-5a9c-7531-961a-e0dd7b5939f0','01a2cbbb-46a1-7e5e-82e2-ec189535c250','01a2cbbb-425c-7152-be2a-5d0f3e90646d',22,'REFUNDED','REFUNDED','2026-12-31 10:53:03.002+00:00','01a2cbbb-425c-7152-be2a-5d0f3e90646d','Changed their mind',NULL,NULL,NULL);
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
INSERT INTO "orders" VALUES('01a2cbbb-439e-7d11-9f0c-0639746cc0f0','PAID',0,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.119+00:00','2026-12-31 10:57:57.119+00:00','2026-12-31 10:52:57.134+00:00',4,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-43b3-7b92-bd67-6e131be6a933','REFUNDED',1,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.14+00:00','2026-12-31 10:57:57.14+00:00','2026-12-31 10:52:57.16+00:00',8,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-457c-713a-958f-be88f8d892bb','PAID',0,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.596+00:00','2026-12-31 10:57:57.596+00:00','2026-12-31 10:52:57.666+00:00',10,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-463b-7c7c-8806-6e1980862025','PAID',0,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.788+00:00','2026-12-31 10:57:57.788+00:00','2026-12-31 10:52:57.835+00:00',12,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-467a-7d04-be00-0c1609386c9e','REFUNDED',1,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.851+00:00','2026-12-31 10:57:57.851+00:00','2026-12-31 10:52:57.878+00:00',20,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-46a1-7e5e-82e2-ec189535c250','REFUNDED',1,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.895+00:00','2026-12-31 10:57:57.895+00:00','2026-12-31 10:52:57.926+00:00',33,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-46d0-7326-a371-f5129feee770','REFUNDED',1,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:52:57.936+00:00','2026-12-31 10:57:57.936+00:00','2026-12-31 10:52:57.975+00:00',28,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-568b-77ce-af3f-9d6310739ac9','UNPAID',0,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:53:01.964+00:00','2026-12-31 10:58:01.964+00:00',NULL,31,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('01a2cbbb-5a64-7ac7-aaf3-02543b0b00b9','UNPAID',0,'Teapot',990,'CNY',1,'OTHER','2026-12-31 10:53:02.949+00:00','2026-12-31 10:58:02.949+00:00',NULL,32,'01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE past_revisions (
  id uuid NOT NULL,
  replaced_at datetime NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "past_revisions" VALUES('01a2cbbb-4391-7bcf-a90c-2c094cb7f219','2026-12-31 10:52:57.119+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-43a0-7152-8799-c389da07d74a','2026-12-31 10:52:57.134+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-43ae-7a55-9715-2b4f09a15123','2026-12-31 10:52:57.14+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-43b4-79ca-b2eb-5ccea2eaa39f','2026-12-31 10:52:57.16+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-43c9-749b-8427-1fe72367eb36','2026-12-31 10:52:57.167+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-43d0-7385-be62-256d3558b167','2026-12-31 10:52:57.434+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-44db-7db7-b46f-ca79b25107d6','2026-12-31 10:52:57.596+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-457d-77f4-989e-2e0e582dd665','2026-12-31 10:52:57.666+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-45c5-7a4a-ac05-c94d61c2b25b','2026-12-31 10:52:57.788+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-463d-7b67-875b-d71fe2e27596','2026-12-31 10:52:57.835+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-466e-766d-b3b1-84fa6dae4d6c','2026-12-31 10:52:57.851+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-467b-7f2b-8977-e4aaf6df68fb','2026-12-31 10:52:57.878+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-4697-7e7a-8087-8ce8cf1fe195','2026-12-31 10:52:57.895+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-46a7-7d90-aeaa-582c9aaea234','2026-12-31 10:52:57.926+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-46c7-7203-836e-68b0249c58f7','2026-12-31 10:52:57.936+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-46d1-73b8-ae53-2b019d2f9776','2026-12-31 10:52:57.975+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-46f7-7c74-934d-a0a1aed3a066','2026-12-31 10:52:57.989+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-4706-72c5-a486-eeac38660bdd','2026-12-31 10:52:58.427+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-48bc-75dd-a3ca-0fdb253f991e','2026-12-31 10:52:58.458+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-48db-7a19-a242-4ff899a7fe6d','2026-12-31 10:52:58.934+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-4ab7-7aaa-98be-9b1344ef984b','2026-12-31 10:52:59.427+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-4ca3-7d26-96bd-8b691e5e5bce','2026-12-31 10:52:59.927+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-4e9a-70c5-9976-1e01070aec4d','2026-12-31 10:53:00.428+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-508d-7999-9736-9955005e4345','2026-12-31 10:53:00.931+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-5284-7e6c-bf02-a2194096f688','2026-12-31 10:53:01.43+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-547d-7e19-acfd-4a8196cb05db','2026-12-31 10:53:01.93+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-5672-71b1-9ff9-2866a03040c0','2026-12-31 10:53:01.964+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-568d-7564-a7d8-02f7805b5fa1','2026-12-31 10:53:02.277+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-57c5-7dbd-b701-f899d9d985a5','2026-12-31 10:53:02.929+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-5a58-702a-9f7f-8bea62902ae9','2026-12-31 10:53:02.949+00:00');
INSERT INTO "past_revisions" VALUES('01a2cbbb-5a66-70d8-a040-99f850bc3d32','2026-12-31 10:53:03.002+00:00');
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
INSERT INTO "payments" VALUES('01a2cbbb-43a6-73cc-aaa4-0a437e9a5856','01a2cbbb-439e-7d11-9f0c-0639746cc0f0',1,'SANDBOX','01a2cbbb-43a6-73cc-aaa4-0a437e9a5856','http://127.0.0.1:41831/payments/sandbox/AaLLu0Omc8yqpApDfppYVjWMuOai9_1KnhfR5WwXkmk','http://127.0.0.1:41831/','PAID',990,'CNY',1,'NONE','2026-12-31 10:52:57.126+00:00','2026-12-31 10:52:57.134+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-43ba-7331-a3eb-83983fa65e1b','01a2cbbb-43b3-7b92-bd67-6e131be6a933',1,'SANDBOX','01a2cbbb-43ba-7331-a3eb-83983fa65e1b','http://127.0.0.1:41831/payments/sandbox/AaLLu0O6czGj64OYP6ZeG1HJ3mVz4vscJtH4BudRInY','http://127.0.0.1:41831/','PAID',990,'CNY',1,'DONE','2026-12-31 10:52:57.145+00:00','2026-12-31 10:52:57.16+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-458f-7e5d-9714-fa8b1ab079a1','01a2cbbb-457c-713a-958f-be88f8d892bb',1,'STRIPE','cs_test_1','http://127.0.0.1:45073/pay/cs_test_1','https://sale.example.com/','PAID',990,'CNY',1,'NONE','2026-12-31 10:52:57.615+00:00','2026-12-31 10:52:57.666+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-4645-761d-9e9e-7b8365691aaf','01a2cbbb-463b-7c7c-8806-6e1980862025',1,'STRIPE','cs_live_2','http://127.0.0.1:45073/pay/cs_live_2','https://sale.example.com/','PAID',990,'CNY',1,'NONE','2026-12-31 10:52:57.797+00:00','2026-12-31 10:52:57.835+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-4684-7ee7-979b-a7f7e81b991a','01a2cbbb-467a-7d04-be00-0c1609386c9e',1,'STRIPE','cs_live_3','http://127.0.0.1:45073/pay/cs_live_3','https://sale.example.com/','PAID',990,'CNY',1,'DONE','2026-12-31 10:52:57.86+00:00','2026-12-31 10:52:57.878+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-46b2-759e-a2cf-5e79b32ee3ab','01a2cbbb-46a1-7e5e-82e2-ec189535c250',1,'STRIPE','cs_live_4','http://127.0.0.1:45073/pay/cs_live_4','https://sale.example.com/','PAID',990,'CNY',1,'DUE','2026-12-31 10:52:57.902+00:00','2026-12-31 10:52:57.926+00:00','2026-12-31 10:53:05.467+00:00',0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-46da-7804-9f3d-bf232afb66f3','01a2cbbb-46d0-7326-a371-f5129feee770',1,'STRIPE','cs_live_5','http://127.0.0.1:45073/pay/cs_live_5','https://sale.example.com/','PAID',990,'CNY',1,'FAILED','2026-12-31 10:52:57.946+00:00','2026-12-31 10:52:57.975+00:00',NULL,0,NULL,'The refund failed at Stripe (insufficient_funds).',7,7);
INSERT INTO "payments" VALUES('01a2cbbb-5695-77c7-bb90-9fceb190eb63','01a2cbbb-568b-77ce-af3f-9d6310739ac9',1,'STRIPE','cs_live_6','http://127.0.0.1:45073/pay/cs_live_6','https://sale.example.com/','PAID',989,'CNY',0,'DONE','2026-12-31 10:53:01.973+00:00','2026-12-31 10:53:02.277+00:00',NULL,0,NULL,NULL,0,0);
INSERT INTO "payments" VALUES('01a2cbbb-5a73-7b2a-a0b0-c358c228730e','01a2cbbb-5a64-7ac7-aaf3-02543b0b00b9',1,'STRIPE','cs_live_7','http://127.0.0.1:45073/pay/cs_live_7','https://sale.example.com/','OPEN',990,'CNY',0,'NONE','2026-12-31 10:53:02.963+00:00',NULL,'2026-12-31 10:53:12.963+00:00',0,NULL,NULL,0,0);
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
INSERT INTO "sale_events" VALUES('01a2cbbb-4387-7575-8afe-c4e105187006',1,'SUBMITTED','2026-12-31 10:52:57.095+00:00','01a2cbbb-425c-7152-be2a-5d0f3e90646d',NULL,'01a2cbbb-4387-726a-b337-09c74484a439',NULL,NULL);
INSERT INTO "sale_events" VALUES('01a2cbbb-4391-7ad3-b7fb-1174aace204b',2,'APPROVED','2026-12-31 10:52:57.101+00:00','01a2cbbb-425c-7152-be2a-5d0f3e90646d',NULL,'01a2cbbb-4387-726a-b337-09c74484a439',NULL,NULL);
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
INSERT INTO "sales" VALUES('01a2cbbb-4387-726a-b337-09c74484a439','01a2cbbb-425c-7152-be2a-5d0f3e90646d',990,'CNY','2026-12-31 10:51:57.091+00:00','2126-01-01 00:00:00+00:00',0,300,'APPROVED',NULL,0,1,20,15,2,0,33,33,'2026-12-31 10:52:57.095+00:00',NULL,'01a2cbbb-4382-7a91-a965-14b9133321ab',0,'FIRST_COME',NULL,NULL,0,0,'01a2cbbb-5a9c-70b7-b57d-fa89362eb00e',NULL,0,NULL,0,0,NULL,NULL,NULL);
CREATE TABLE sandbox_payments (
  id uuid NOT NULL,
  amount integer NOT NULL,
  currency text NOT NULL,
  description text NOT NULL,
  return_url text NOT NULL,
  status text NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "sandbox_payments" VALUES('01a2cbbb-43a6-73cc-aaa4-0a437e9a5856',990,'CNY','Teapot','http://127.0.0.1:41831/','paid');
INSERT INTO "sandbox_payments" VALUES('01a2cbbb-43ba-7331-a3eb-83983fa65e1b',990,'CNY','Teapot','http://127.0.0.1:41831/','refunded');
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
INSERT INTO "sessions" VALUES('01a2cbbb-431d-79e7-9d97-1ae2e149aa20',X'467881044849B05CF7ADE5FBEC8D60ADB6DF12A781678F53EBDB2A51013AE776',NULL,'2027-01-30 10:52:56.989+00:00',0,NULL,'01a2cbbb-425c-7152-be2a-5d0f3e90646d',NULL,NULL,0,NULL);
INSERT INTO "sessions" VALUES('01a2cbbb-4378-7a74-b2ad-1a5ecc81aeb5',X'4AF4A2D99C8519E0F9461A636B13005F593D2771295A6ED0B45BB1B0DA5891A9',NULL,'2027-01-30 10:52:57.08+00:00',0,NULL,'01a2cbbb-41e5-7d98-b47b-902b36bbeb0e',NULL,NULL,0,NULL);
CREATE TABLE settings (
  id text NOT NULL,
  value text NOT NULL,
  PRIMARY KEY (id)
);
INSERT INTO "settings" VALUES('location','a SQLite file');
INSERT INTO "settings" VALUES('installation','SEUIOMFY5V2SXWR2ZLQSNDWOUZ');
INSERT INTO "settings" VALUES('shop','bc79083218e3e9617b1d90ed8d5258b1');
INSERT INTO "settings" VALUES('phone region','CN');
INSERT INTO "settings" VALUES('secret hash','5596e4cf2080b1e35e81d9e28d63b67ca994c197b6027e226eb3c347f54bbdca');
INSERT INTO "settings" VALUES('provider calls','1798714383474000 1798714383378000');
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
INSERT INTO "users" VALUES('01a2cbbb-41e5-7d98-b47b-902b36bbeb0e','+8613800138000','$argon2id$v=19$m=19456,t=2,p=1$98DkPEa/IHyaCNhljTgUHA$nGez3JNQeHdaTm6r4AXx4EAPHzDl3hM81CzuI7aOyfg','User XEAJAR',NULL,'BUYER','2026-12-31 10:52:56.677+00:00','2026-12-31 10:52:57.08+00:00',1,NULL,0,NULL,NULL,0,1,NULL,NULL);
INSERT INTO "users" VALUES('01a2cbbb-425c-7152-be2a-5d0f3e90646d','+8613800138001','$argon2id$v=19$m=19456,t=2,p=1$B/GvtMXjdRuF4OA4b5vO/A$8P0z/HTYgp0ZYgWfCa1MnYhQE+rdZKlRL3Iv1bh9RKk','User 5GGOYZ',NULL,'OPERATOR','2026-12-31 10:52:56.796+00:00','2026-12-31 10:52:56.989+00:00',1,NULL,0,NULL,NULL,0,1,NULL,NULL);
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
