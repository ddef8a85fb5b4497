# seckill with Postgres and Redis, at http://127.0.0.1:8080/playground.
# Only seckill's port is published, and only to this computer.
name: seckill

services:
  seckill:
    build:
      context: .
      args:
        COMMIT: ${COMMIT:-unknown}
    environment:
      SECKILL_LISTEN: 0.0.0.0:8080
      # The password is part of a URL, so keep it to letters and digits.
      SECKILL_DATABASE_URL: postgres://seckill:${POSTGRES_PASSWORD:-seckill}@postgres:5432/seckill?sslmode=disable
      SECKILL_REDIS_URL: redis://redis:6379
      SECKILL_PUBLIC_URL: ${SECKILL_PUBLIC_URL:-http://127.0.0.1:${SECKILL_PORT:-8080}}
      # These come from your shell or .env, and have their defaults otherwise.
      SECKILL_DATABASE_POOL:
      SECKILL_SECRET:
      SECKILL_SECRET_FILE:
      SECKILL_PHONE_REGION:
      SECKILL_BATCH_SIZE:
      SECKILL_WEB:
      SECKILL_BEACON_URL:
      SECKILL_LOG_FORMAT:
      SECKILL_LOG_ANSWERS:
      SECKILL_DRAIN:
      SECKILL_METRICS_LISTEN:
      SECKILL_ORIGINS:
      SECKILL_MAX_STREAMS:
      SECKILL_IP_STREAMS:
      SECKILL_MIGRATE:
      SECKILL_CPU_PROFILE:
      SECKILL_REGISTER:
      SECKILL_PHONE_CODE_URL:
      SECKILL_PHONE_CODE_SECRET:
      SECKILL_PHONE_CODE_SECRET_FILE:
      SECKILL_PHONE_CODE_RATE:
      SECKILL_OIDC_ISSUER:
      SECKILL_OIDC_AUDIENCE:
      SECKILL_OIDC_CLIENTS:
      SECKILL_OIDC_JWKS_URL:
      SECKILL_OIDC_CLIENT_ID:
      SECKILL_OIDC_CLIENT_SECRET:
      SECKILL_OIDC_CLIENT_SECRET_FILE:
      SECKILL_BUYER_RATE:
      SECKILL_KEY_RATE:
      SECKILL_IP_RATE:
      SECKILL_TRUSTED_PROXIES:
      SECKILL_CAPACITY:
      SECKILL_RETURN_URLS:
      SECKILL_STRIPE_KEY:
      SECKILL_STRIPE_KEY_FILE:
      SECKILL_STRIPE_WEBHOOK_SECRET:
      SECKILL_STRIPE_WEBHOOK_SECRET_FILE:
      SECKILL_STRIPE_RATE:
      SECKILL_CHECKOUT_URL:
      SECKILL_SANDBOX_PAYMENTS:
      SECKILL_SHOP_NAME:
      SECKILL_SHOP_LOGO:
    ports:
      - 127.0.0.1:${SECKILL_PORT:-8080}:8080
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 5s
      timeout: 3s
      start_period: 30s
    # Time for the default drain, and to finish the purchases in flight.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: seckill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-seckill}
      POSTGRES_DB: seckill
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the temporary server that sets up a new volume answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, seckill, -d, seckill]
      interval: 2s
      timeout: 3s
      start_period: 30s
    restart: unless-stopped

  redis:
    image: redis:7-alpine
    # Evicting a gate would drop its queue and interrupt those purchases.
    command: [redis-server, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      timeout: 3s
      start_period: 30s
    restart: unless-stopped

volumes:
  postgres:
  redis:
