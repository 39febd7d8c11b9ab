from tests.sources.site import Site


def test_a_url_is_fetched_only_from_the_hosts_that_the_operator_names(serve, bm25):
    with Site() as site, Site() as other:
        url = site.put("/a.md", "# Pets\n\nDogs stay free.")
        assert "fetches no URL" in bm25.post("/v1/split", url=url).json()["message"]
        assert site.seen == []

        server = serve("--provider", "bm25", "--allowHost", site.host, "--maxBodyBytes", 1000)
        assert server.ask("/v1/rank", question="dogs", url=url)["blocks"][0]["link"] == f"{url}#pets"
        refused = {
            other.put("/b", "Tea."): "not an allowed host",
            site.put("/away", "", 302, location=f"http://{other.host}/b"): "not an allowed host",
            site.put("/long", "Tea. " * 300): "--maxBodyBytes",
            __file__: "only http and https",
        }
        for address, message in refused.items():
            reply = server.post("/v1/split", url=address)
            assert reply.status_code == 422 and message in reply.json()["message"]
        assert server.post("/v1/split", url=url, allowHost=[other.host]).status_code == 422
        assert other.seen == []
