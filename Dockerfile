# Untested with a Docker engine: see docs/installing.md.
FROM node:24-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The tarball holds exactly what runs, and the lock file gives its dependencies the versions that were tested.
RUN npm pack && mkdir /app && tar -xzf headrace-*.tgz -C /app --strip-components=1 && cp package-lock.json /app
WORKDIR /app
RUN npm ci --omit=dev --ignore-scripts

FROM node:24-slim
COPY --from=build /app /app
RUN mkdir /data && chown node:node /data
USER node
# Without DATABASE_URL, the embedded database is in /data/headrace-data.
WORKDIR /data
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4000/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/api/cli/main.js"]
CMD ["serve", "--host", "0.0.0.0"]
