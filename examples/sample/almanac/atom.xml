<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>The Orrowmere Almanac (fictional)</title>
  <subtitle>Reference notes on an island that does not exist.</subtitle>
  <id>https://almanac.example/</id>
  <updated>2026-03-02T09:00:00Z</updated>
  <entry>
    <title>Skerrin Bridge</title>
    <id>https://almanac.example/skerrin-bridge</id>
    <link href="https://almanac.example/skerrin-bridge"/>
    <updated>2026-03-02T09:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>The Skerrin Bridge was opened to traffic in 1974, after six years of building.</p>
      <p>It is a steel suspension bridge, and joins the island of Orrowmere to the mainland.</p>
    ]]></content>
  </entry>
  <entry>
    <title>Gullhaven lighthouse</title>
    <id>https://almanac.example/gullhaven-lighthouse</id>
    <link href="https://almanac.example/gullhaven-lighthouse"/>
    <updated>2026-03-02T09:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>Built of granite in 1868, the Gullhaven lighthouse stands 41 metres tall.</p>
      <p>Its lamp has run on solar power since 2019.</p>
    ]]></content>
  </entry>
  <entry>
    <title>Tessel Point wind farm</title>
    <id>https://almanac.example/tessel-point</id>
    <link href="https://almanac.example/tessel-point"/>
    <updated>2026-03-02T09:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>Twelve turbines make up the Tessel Point wind farm, which began generating in 2021.</p>
    ]]></content>
  </entry>
  <entry>
    <title>Lake Vessery</title>
    <id>https://almanac.example/lake-vessery</id>
    <link href="https://almanac.example/lake-vessery"/>
    <updated>2026-03-02T09:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>Lake Vessery is a freshwater lake, and supplies all of Orrowmere's drinking water.</p>
    ]]></content>
  </entry>
</feed>
