"""What Chromium transfers, with an empty cache, for each problem's page that has no editor."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from benchmarks.topology import embedded

BYTES = """() => performance.getEntries()
    .filter(({name, transferSize}) => transferSize && !name.endsWith(".woff2"))
    .reduce((sum, {transferSize}) => sum + transferSize, 0)"""


def main() -> None:
    with embedded() as topology, topology.web.client() as client, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        sizes = {}
        for problem in client.get("/api/v1/problems").json():
            attempt = client.post("/api/v1/attempts", json={"problem": problem["slug"]}).json()
            if all(part["kind"] != "code" for part in attempt["parts"]):
                headers = {"Authorization": client.headers["Authorization"]}
                with browser.new_page(extra_http_headers=headers) as page:
                    page.goto(
                        f"{client.base_url}/attempts/{attempt['id']}", wait_until="networkidle"
                    )
                    sizes[problem["slug"]] = page.evaluate(BYTES) / 1000
    heaviest = max(sizes, key=sizes.__getitem__)
    print(f"{len(sizes)} pages, fonts aside: median {statistics.median(sizes.values()):.0f} kB")
    print(f"The heaviest is {heaviest}: {sizes[heaviest]:.0f} kB")


if __name__ == "__main__":
    main()
