import { createApp } from "./app.js";
import { hashToken } from "./auth.js";
import { loadConfig } from "./config.js";
import { startJobs } from "./jobs.js";
import { serve } from "./server.js";
import { Store } from "./store.js";

const config = loadConfig(process.env);
const app = createApp(config, new Store(config.dataFile));

const firstToken = process.env.ROOMBOOK_FIRST_TOKEN;
if (firstToken && app.store.read().users.length === 0) {
  const tokenHash = hashToken(firstToken);
  app.store.update((data) => data.users.push({ id: "admin", email: "admin@example.com", role: "admin", tokenHash }));
}

startJobs(app);
serve(app).listen(config.port, config.host, () => console.log(`listening on ${config.host}:${config.port}`));
