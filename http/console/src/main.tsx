import "./app/mantine.css";
import "@mantine/notifications/styles.css";
import "@mantine/spotlight/styles.css";
import "./app/theme.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { createRoot } from "react-dom/client";
import { browserIsExact } from "./api/json";
import { queries } from "./api/queries";
import { App } from "./app/App";
import { styleNonce } from "./app/nonce";
import { legibleColours, theme } from "./app/theme";
import { Empty } from "./ui/states";

setNonce(styleNonce);

createRoot(document.getElementById("root")!).render(
  <MantineProvider theme={theme} cssVariablesResolver={legibleColours} defaultColorScheme="auto" getStyleNonce={() => styleNonce}>
    <QueryClientProvider client={queries}>
      {browserIsExact ? (
        <App />
      ) : (
        <Empty title="This browser is too old">It would round 64-bit numbers, such as offsets. Please update it.</Empty>
      )}
      <Notifications limit={3} containerWidth={250} />
    </QueryClientProvider>
  </MantineProvider>,
);
