cask "autosteer" do
  arch arm: "arm64", intel: "x86_64"

  version "@VERSION@"
  sha256 arm:   "@ARM64_SHA256@",
         intel: "@X86_64_SHA256@"

  url "https://github.com/@REPOSITORY@/releases/download/v#{version}/autosteer-macos-#{arch}.zip"
  name "AutoSteer"
  desc "Run many coding agents at once, each in its own git worktree"
  homepage "https://github.com/@REPOSITORY@"

  depends_on macos: ">= :ventura"

  app "AutoSteer.app"
  binary "#{appdir}/AutoSteer.app/Contents/MacOS/autosteer"

  # ~/.autosteer holds worktrees, which may have work that exists nowhere else.
  zap trash: "~/Library/Caches/autosteer"
end
