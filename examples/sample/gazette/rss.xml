<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>The Gullhaven Gazette (fictional)</title>
    <link>https://gazette.example/</link>
    <description>A careful paper on an island that does not exist. Its feed holds teasers.</description>
    <item>
      <title>Open day on the north shore</title>
      <link>open-day.html</link>
      <guid isPermaLink="false">gazette-1</guid>
      <pubDate>Sat, 06 Jun 2026 08:00:00 GMT</pubDate>
      <description>Two landmarks open their doors…</description>
    </item>
  </channel>
</rss>
