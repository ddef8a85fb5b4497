schema:
  - schema/*.graphqls

exec:
  package: generated
  layout: follow-schema
  dir: graph/generated

model:
  package: model
  filename: graph/model/models_gen.go

# There is no resolver section: the resolvers are written by hand, and the
# compiler names any that the schema lacks.

omit_gqlgen_version_in_file_notice: true
omit_root_models: true
omit_getters: true
omit_resolver_fields: true
omit_enum_json_marshalers: true
skip_mod_tidy: true
skip_validation: true

models:
  ID:
    model: github.com/99designs/gqlgen/graphql.ID
  Int:
    model: github.com/99designs/gqlgen/graphql.Int32
  Time:
    model: seckill/graph/scalar.Time
  Decimal:
    model: seckill/graph/scalar.Decimal
  Money:
    model: seckill/internal/platform/money.Money

  Goods:
    extraFields:
      Row: { type: "*seckill/ent.Goods" }
    fields:
      sale: { resolver: true }
      stock: { resolver: true }
      unassignedStock: { resolver: true }
      variants: { resolver: true }
  Variant:
    extraFields:
      Merchant: { type: "github.com/google/uuid.UUID" }
      Units: { type: "*int" }
    fields:
      stock: { resolver: true }
  Sale:
    extraFields:
      Row: { type: "*seckill/ent.Sale" }
    fields:
      goods: { resolver: true }
      variants: { resolver: true }
      regularPrice: { resolver: true }
      orders: { resolver: true }
      merchant: { resolver: true }
      totals: { resolver: true }
      funnel: { resolver: true }
      viewer: { resolver: true }
      entrants: { resolver: true }
      entrantTotals: { resolver: true }
      history: { resolver: true }
  SaleViewer:
    extraFields:
      LineOf: { type: "*github.com/google/uuid.UUID" }
    fields:
      place: { resolver: true }
  SaleEvent:
    extraFields:
      Row: { type: "*seckill/ent.SaleEvent" }
    fields:
      actor: { resolver: true }
      apiKey: { resolver: true }
  GoodsChanges:
    fields:
      sku: { omittable: true }
      name: { omittable: true }
      title: { omittable: true }
      detail: { omittable: true }
      imageUrl: { omittable: true }
      price: { omittable: true }
      stock: { omittable: true }
  VariantChanges:
    fields:
      name: { omittable: true }
      sku: { omittable: true }
      price: { omittable: true }
      stock: { omittable: true }
  SaleChanges:
    fields:
      price: { omittable: true }
      stock: { omittable: true }
      startsAt: { omittable: true }
      endsAt: { omittable: true }
      perBuyerLimit: { omittable: true }
      payWithinSeconds: { omittable: true }
      captchaKinds: { omittable: true }
      admission: { omittable: true }
      passUntil: { omittable: true }
      closesAtDraw: { omittable: true }
  ProfileChanges:
    fields:
      nickname: { omittable: true }
      avatarUrl: { omittable: true }
  Order:
    extraFields:
      Row: { type: "*seckill/ent.Order" }
    fields:
      sale: { resolver: true }
      buyer: { resolver: true }
      history: { resolver: true }
      payments: { resolver: true }
      refunds: { resolver: true }
      variant: { resolver: true }
      sku: { resolver: true }
  OrderEvent:
    extraFields:
      Row: { type: "*seckill/ent.OrderEvent" }
    fields:
      actor: { resolver: true }
      apiKey: { resolver: true }
  Place:
    extraFields:
      Sale: { type: "github.com/google/uuid.UUID" }
      OrderID: { type: "github.com/google/uuid.UUID" }
      ChoiceIDs: { type: "[]github.com/google/uuid.UUID" }
    fields:
      choices: { resolver: true }
      order: { resolver: true }
  Entrant:
    extraFields:
      BuyerID: { type: "github.com/google/uuid.UUID" }
      Sale: { type: "*seckill/ent.Sale" }
    fields:
      buyer: { resolver: true }
  Draw:
    extraFields:
      Sale: { type: "*seckill/ent.Sale" }
    fields:
      tickets: { resolver: true }
  Payment:
    extraFields:
      Row: { type: "*seckill/ent.Payment" }
    fields:
      qrCodeSvg: { resolver: true }
      refunds: { resolver: true }
      disputes: { resolver: true }
  Refund:
    extraFields:
      Row: { type: "*seckill/ent.Refund" }
      Order: { type: "github.com/google/uuid.UUID" }
    fields:
      actor: { resolver: true }
      apiKey: { resolver: true }
      note: { resolver: true }
  User:
    extraFields:
      Row: { type: "*seckill/ent.User" }
    fields:
      staff: { resolver: true }
  ApiKey:
    extraFields:
      OwnerID: { type: "github.com/google/uuid.UUID" }
    fields:
      owner: { resolver: true }
  Webhook:
    extraFields:
      CreatorID: { type: "*github.com/google/uuid.UUID" }
    fields:
      createdBy: { resolver: true }
