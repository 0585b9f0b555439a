import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const sized = (names: string[], size: string) => Object.fromEntries(names.map((name) => [name, { defaultProps: { size } }]));

export const theme = createTheme({
  primaryShade: 8,
  defaultRadius: 6,
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily: 'Inter, system-ui, -apple-system, "Segoe UI", sans-serif',
  fontFamilyMonospace: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSizes: { xs: "0.8125rem", sm: "0.8125rem", md: "0.8125rem", lg: "0.9375rem", xl: "1.125rem" },
  spacing: { xs: "0.5rem", sm: "0.625rem", md: "0.875rem", lg: "1.25rem", xl: "2rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.25rem" }, h2: { fontSize: "0.9375rem" }, h3: { fontSize: "0.8125rem" } },
  },
  colors: {
    dark: ["#dde1e7", "#c0c6cf", "#9ba4b1", "#737d8b", "#333a45", "#2a303a", "#20252d", "#181c22", "#12151a", "#0d0f13"],
  },
  components: {
    ...sized(["Input", "InputWrapper", "TextInput", "PasswordInput", "Textarea", "NativeSelect", "Select", "MultiSelect"], "xs"),
    ...sized(["Autocomplete", "TagsInput", "Checkbox", "Radio", "Switch", "SegmentedControl"], "xs"),
    Button: { defaultProps: { size: "xs", variant: "default", fw: 500 } },
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Tooltip: { defaultProps: { openDelay: 300, multiline: true, maw: 360, events: { hover: true, focus: true, touch: false } } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" }, transitionProps: { duration: 0 } } },
    Drawer: { defaultProps: { closeButtonProps: { "aria-label": "Close" }, transitionProps: { duration: 0 }, position: "right" } },
    Menu: { defaultProps: { position: "bottom-end", shadow: "md", transitionProps: { duration: 0 } } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
  },
});

// Mantine's own greys and reds are too faint for WCAG AA.
export const legibleColours: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-text": "#1c222b",
    "--mantine-color-dimmed": "#59626e",
    "--mantine-color-placeholder": "#6b7480",
    "--mantine-color-anchor": "#1763b8",
    "--mantine-color-error": "#b42323",
    "--mantine-color-red-filled": "#c92a2a",
  },
  dark: {
    "--mantine-color-placeholder": "#8a93a0",
    "--mantine-color-anchor": "#7db8f7",
    "--mantine-color-error": "#ff9494",
    "--mantine-color-red-filled": "#c92a2a",
  },
});
