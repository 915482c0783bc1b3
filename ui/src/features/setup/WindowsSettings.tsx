import { Import } from "lucide-react";
import { call } from "../../api";
import { save } from "../../api/saved";
import { useQuery } from "../../api/useQuery";
import { Button } from "../../kit/Button";
import { plural } from "../../kit/format";
import { attempt } from "../../kit/toasts";

const done = () => save("windowsSettingsOffered", true);

/** Under WSL, offers the settings that CCManager keeps on the Windows side. */
export function WindowsSettings() {
  const { data } = useQuery("wsl.settings", {});
  if (!data?.keys.length) return null;
  return (
    <p className="banner row" role="status" title={`${data.file}\n${data.keys.join("\n")}`}>
      <Import />
      <span>CCManager on Windows has {plural(data.keys.length, "setting")} to import.</span>
      <Button onClick={() => attempt(call("wsl.import_settings", {}).then(done))}>Import</Button>
      <Button tone="quiet" onClick={done}>
        No thanks
      </Button>
    </p>
  );
}
