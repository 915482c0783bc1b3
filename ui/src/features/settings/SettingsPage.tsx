import { RotateCcw, SearchX, Settings, Users } from "lucide-react";
import { type ComponentType, useState } from "react";
import { call, useLive } from "../../api";
import { type Problem, toProblem } from "../../api/failure";
import { settingsOf } from "../../api/live";
import type { SettingInForce } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, IconButton } from "../../kit/Button";
import { Callout, WithCode } from "../../kit/Callout";
import { Empty } from "../../kit/Empty";
import { useIsShown } from "../../kit/hooks";
import { moveFocus } from "../../kit/keys";
import { Picker } from "../../kit/Menu";
import { attempt, showToast } from "../../kit/toasts";
import { ActionButton } from "../../model/action";
import { PageFrame } from "../../model/pages";
import { useProjectChoices } from "../../model/selection";
import { settingsChanged, store, useSettingsRevision } from "../../model/settings";
import { usePlace } from "../../model/settingsPlace";
import { showShortcuts } from "../palette/actions";
import { askForTrust } from "../projects/TrustDialog";
import { Editor, type EditorProps, RunCommandsEditor } from "./editors";
import { Decisions, HookRuns } from "./History";
import { DefaultPreset } from "./Presets";
import "./settings.css";

/** What follows a section's settings. */
const AFTER: Record<string, ComponentType> = {
  statusHooks: HookRuns,
  autoApproval: Decisions,
  shortcuts: () => (
    <ActionButton action={showShortcuts}>Change the window's shortcuts…</ActionButton>
  ),
};
const OWN_EDITORS: Record<string, ComponentType<EditorProps>> = {
  "commandPresets.defaultPresetId": DefaultPreset,
  "project.runCommands": RunCommandsEditor,
};
const WIDE = ["presets", "hook", "json"];

function Setting({ setting, projectId }: { setting: SettingInForce; projectId?: string }) {
  const { key, title, description, origin, file, own, editor } = setting;
  const [problem, setProblem] = useState<Problem | null>(null);
  const isShown = useIsShown();
  const change = async (work: () => Promise<unknown>) => {
    try {
      await work();
      setProblem(null);
      settingsChanged();
      return true;
    } catch (error) {
      (isShown() ? setProblem : showToast)(toProblem(error));
      return false;
    }
  };
  const save = (make: () => unknown) => change(() => store(key, make(), projectId));
  const reset = async () => {
    if (await save(() => null)) {
      showToast({ message: `Reset ${title}`, undo: () => store(key, setting.value, projectId) });
    }
  };
  const Control = OWN_EDITORS[key] ?? Editor;
  const wide = WIDE.includes(editor) || /command$/i.test(key);
  return (
    <fieldset className={wide ? "setting wide" : "setting"} aria-label={`Setting: ${title}`}>
      <div>
        <div className="row setting-title">
          <span title={key}>{title}</span>
          <span
            className={`origin ${own ? "accent" : file ? "muted" : "unset"}`}
            title={file ?? undefined}
          >
            {origin}
          </span>
          {own && <IconButton icon={RotateCcw} label="Reset" onClick={reset} />}
          {own && projectId && (
            <IconButton
              icon={Users}
              label="Share in .ccmanager.json"
              onClick={() => change(() => call("config.share", { key, project_id: projectId }))}
            />
          )}
        </div>
        <p className="muted small">
          <WithCode text={description} />
        </p>
      </div>
      <div className="row setting-control">
        <Control setting={setting} projectId={projectId} save={save} />
      </div>
      <Callout problem={problem} />
    </fieldset>
  );
}

export function SettingsPage() {
  const { fields: place, change: goTo } = usePlace();
  const project = useLive((live) => live.projects[place.projectId]);
  const inBanner = useLive((live) => settingsOf(live)?.problems);
  const revision = useSettingsRevision() + Number(project?.trusted ?? 0);
  const { data, problem } = useQuery("config.describe", { project_id: project?.id }, revision);
  const [search, setSearch] = useState("");

  const all = data?.settings ?? [];
  const sections = [...new Set(all.map(({ section }) => section))];
  const open = sections.includes(place.section) ? place.section : sections[0];
  const wanted = search.trim().toLowerCase();
  const shown = all.filter(({ key, title, description, section }) =>
    wanted
      ? [key, title, description, section].join(" ").toLowerCase().includes(wanted)
      : section === open,
  );
  const After = !wanted && AFTER[shown[0]?.key.split(".")[0] ?? ""];
  const scopes = useProjectChoices();
  return (
    <PageFrame
      title="Settings"
      icon={Settings}
      tools={
        <>
          <Picker
            label="Settings for"
            value={project?.id ?? ""}
            choices={[{ value: "", label: "All projects" }, ...scopes]}
            onChange={(projectId) => goTo({ projectId })}
          />
          <input
            className="input"
            aria-label="Search settings"
            placeholder="Search settings"
            data-autofocus
            value={search}
            onKeyDown={({ key }) => key === "Escape" && setSearch("")}
            onChange={(event) => setSearch(event.target.value)}
          />
        </>
      }
    >
      <div className="settings">
        <nav
          aria-label="Sections"
          onKeyDown={(event) => moveFocus(event, "button", "ArrowUp", "ArrowDown")}
        >
          {sections.map((section) => (
            <button
              key={section}
              type="button"
              className="truncate"
              aria-current={!wanted && section === open}
              onClick={() => {
                setSearch("");
                goTo({ section });
              }}
            >
              {section}
            </button>
          ))}
        </nav>
        <div className="settings-body" key={`${project?.id}:${open}`}>
          <Callout problem={problem} />
          {data?.problems
            .filter((message) => !inBanner?.includes(message))
            .map((message) => (
              <Callout key={message} warning problem={{ message }} />
            ))}
          {project && !project.trusted && !project.missing && (
            <Callout
              warning
              problem={{ message: "What this repository would run applies once you trust it." }}
            >
              <Button onClick={() => attempt(askForTrust(project.id, null))}>Review…</Button>
            </Callout>
          )}
          {[...new Set(shown.map(({ section }) => section))].map((name) => (
            <section key={name} aria-label={name}>
              <h2>{name}</h2>
              {shown
                .filter(({ section }) => section === name)
                .map((setting) => (
                  <Setting key={setting.key} setting={setting} projectId={project?.id} />
                ))}
            </section>
          ))}
          {data && shown.length === 0 && (
            <Empty
              icon={SearchX}
              title="No setting matches"
              actions={<Button onClick={() => setSearch("")}>Clear the search</Button>}
            />
          )}
          {After && <After />}
        </div>
      </div>
    </PageFrame>
  );
}
