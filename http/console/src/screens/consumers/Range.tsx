import { SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";
import { useParam } from "../../app/location";

const ranges = [
  { value: "15m", label: "15 min", seconds: 900 },
  { value: "1h", label: "1 h", seconds: 3600 },
  { value: "6h", label: "6 h", seconds: 6 * 3600 },
  { value: "1d", label: "1 d", seconds: 86400 - 120 }, // just inside the day that is kept by the minute
  { value: "7d", label: "7 d", seconds: 7 * 86400 },
  { value: "30d", label: "30 d", seconds: 30 * 86400 },
];

/** How far back the charts go, which lives in the address, and the control that changes it. */
export function useRange(): { seconds: number; control: ReactNode } {
  const [wanted, setRange] = useParam("range", "1h");
  const { value, seconds } = ranges.find((range) => range.value === wanted) ?? ranges[1]!;
  return {
    seconds,
    control: (
      <SegmentedControl
        aria-label="Time range"
        p={3}
        mah={30}
        styles={{ label: { paddingInline: 8, fontWeight: 500 } }}
        data={ranges}
        value={value}
        onChange={setRange}
      />
    ),
  };
}
