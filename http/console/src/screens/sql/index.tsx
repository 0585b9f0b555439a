import { Button, SegmentedControl } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { Link2, Play, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { reasonOf } from "../../api/client";
import { useApi } from "../../api/queries";
import { setParams, useParam } from "../../app/location";
import { openDialog } from "../../ui/dialogs";
import { Page } from "../../ui/Page";
import { ConfirmDeletions, deletionsIn } from "./Deletions";
import { Editor, type EditorHandle } from "./Editor";
import { History } from "./History";
import { useKept } from "./kept";
import { NoRun, Results } from "./Results";
import { Running } from "./Running";
import { Share } from "./Share";
import { useRun } from "./useRun";

const views = [
  { value: "results", label: "Results" },
  { value: "history", label: "History" },
  { value: "running", label: "Running queries" },
];

export default function Studio(): ReactNode {
  const api = useApi();
  const editor = useRef<EditorHandle>(null);
  const kept = useKept();
  const { run, start, stop } = useRun();
  const [view, setView] = useParam("view", "results");
  const running = run !== undefined && !run.outcome;
  const text = () => editor.current?.text() ?? "";

  // A link only fills the editor. What is typed stays out of the address, and so out of the browser's own history.
  const linked = useParam("sql")[0].replace(/\r\n?/g, "\n");
  useEffect(() => {
    if (linked && linked !== editor.current?.text()) editor.current?.replace(linked);
  }, [linked]);
  const changed = (sql: string) => {
    kept.setDraft(sql);
    if (linked && sql !== linked) setParams({ sql: undefined });
  };

  const begin = (sql: string) => {
    if (!editor.current) return; // the user left while the script was being checked
    kept.add(sql);
    setView("results");
    start(sql);
  };
  const submit = () => {
    const sql = text();
    if (running || sql.trim() === "") return;
    deletionsIn(api, sql).then(
      (deletions) =>
        deletions.length > 0 ? openDialog(<ConfirmDeletions deletions={deletions} onConfirm={() => begin(sql)} />) : begin(sql),
      (error: unknown) =>
        notifications.show({ color: "red", message: `Nothing was run, since it could not be checked. ${reasonOf(error)}` }),
    );
  };

  return (
    <Page
      title="SQL studio"
      actions={
        <Button leftSection={<Link2 size={14} aria-hidden />} onClick={() => openDialog(<Share sql={text()} />)}>
          Share
        </Button>
      }
    >
      <Editor ref={editor} initial={linked || kept.draft()} onChange={changed} onRun={submit}>
        <Button variant="filled" leftSection={<Play size={14} aria-hidden />} disabled={running} onClick={submit}>
          Run
        </Button>
        <Button leftSection={<Square size={12} aria-hidden />} disabled={!running} onClick={stop}>
          Stop
        </Button>
      </Editor>
      <SegmentedControl aria-label="View" flex="none" style={{ alignSelf: "flex-start" }} data={views} value={view} onChange={setView} />
      {view === "history" ? (
        <History kept={kept} onUse={(sql) => editor.current?.replace(sql)} />
      ) : view === "running" ? (
        <Running />
      ) : run ? (
        <Results key={run.id} run={run} onGoTo={(line, column) => editor.current?.goTo(line, column)} />
      ) : (
        <NoRun />
      )}
    </Page>
  );
}
