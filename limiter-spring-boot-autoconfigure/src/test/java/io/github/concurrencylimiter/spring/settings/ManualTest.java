package io.github.concurrencylimiter.spring.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Client;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Executor;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Pointcut;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.env.PropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the manual and the IDE's metadata to the settings that exist. */
class ManualTest {

    private static final Path ROOT = Path.of("..");
    private static final Pattern YAML_BLOCK = Pattern.compile("(?ms)^```yaml\\R(concurrency-limiter:.*?)^```");
    private static final Pattern TABLE_ROW = Pattern.compile("(?m)^\\| `([a-z.-]+)` \\| ([^|]*) \\|");

    static Stream<Arguments> yamlBlocks() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(ROOT.resolve("README.md")));
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            docs.filter(page -> page.toString().endsWith(".md")).sorted().forEach(pages::add);
        }
        List<Arguments> blocks = new ArrayList<>();
        for (Path page : pages) {
            YAML_BLOCK
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(block -> blocks.add(arguments(page.getFileName(), block.group(1))));
        }
        return blocks.stream();
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("yamlBlocks")
    void yamlBlockBinds(Path page, String yaml) {
        PropertySource<?> source = Sources.yaml(yaml);

        assertThat(Sources.read(source)).as("a block of %s", page).isNotEqualTo(Sources.read());
    }

    @Test
    void settingsPageAgreesWithTheMetadata() throws IOException {
        Map<String, String> described = new HashMap<>();
        for (JsonNode property : metadata().get("properties")) {
            String name = property.get("name").asString();
            if (name.startsWith("concurrency-limiter.")) {
                assertThat(property.path("description").asString()).as(name).endsWith(".");
                described.put(
                        name.substring("concurrency-limiter.".length()),
                        property.path("defaultValue").asString(""));
            }
        }
        Map<String, String> documented = table("Top level", "");
        documented.putAll(table("Instances and defaults", "defaults."));
        documented.putAll(table("Web", "web."));
        documented.putAll(table("Redis", "redis."));

        assertThat(documented).isEqualTo(described);
    }

    /** The metadata format has no names for what lies inside a map or a list; an IDE reads it off these types. */
    @Test
    void settingsPageListsWhatEntriesTake() throws IOException {
        Map<String, Class<?>> entries = Map.of(
                "Executors",
                Executor.class,
                "Pointcuts",
                Pointcut.class,
                "Routes",
                Route.class,
                "Clients",
                Client.class);
        for (Map.Entry<String, Class<?>> entry : entries.entrySet()) {
            assertThat(table(entry.getKey(), ""))
                    .containsOnlyKeys(SettingSchema.settingsOf(entry.getValue()).keySet());
        }
    }

    /** The settings under a heading, each with its default if that is a literal. */
    private static Map<String, String> table(String heading, String prefix) throws IOException {
        String page = Files.readString(ROOT.resolve("docs/settings.md"));
        String section = page.split("(?m)^#+ " + heading + "$", 2)[1].split("(?m)^#", 2)[0];
        return TABLE_ROW
                .matcher(section)
                .results()
                .collect(Collectors.toMap(
                        row -> prefix + row.group(1),
                        row -> row.group(2).startsWith("`") ? row.group(2).replace("`", "") : ""));
    }

    private static JsonNode metadata() throws IOException {
        return new JsonMapper()
                .readTree(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
    }
}
