package io.github.concurrencylimiter.spring.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.SettingOrigins;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Property sources as Boot loads them. Of several, each overrides those before it. */
final class Sources {

    private Sources() {}

    static PropertySource<?> yaml(String text) {
        return load(new YamlPropertySourceLoader(), text);
    }

    /** YAML of what stands under the prefix. */
    static PropertySource<?> under(String text) {
        return yaml("concurrency-limiter:\n" + text.indent(2));
    }

    static PropertySource<?> properties(String text) {
        return load(new PropertiesPropertySourceLoader(), text);
    }

    static PropertySource<?> variables(String... assignments) {
        return new SystemEnvironmentPropertySource("systemEnvironment", map(assignments));
    }

    static PropertySource<?> systemProperties(String... assignments) {
        return new MapPropertySource("systemProperties", map(assignments));
    }

    static ConfigurableEnvironment environment(PropertySource<?>... sources) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        for (PropertySource<?> source : sources) {
            environment.getPropertySources().addFirst(source);
        }
        ConfigurationPropertySources.attach(environment);
        return environment;
    }

    static ConcurrencyLimiterProperties read(PropertySource<?>... sources) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerSingleton("environment", environment(sources));
        return SettingsReader.read(beans, new SettingOrigins(ConcurrencyLimiterProperties.class));
    }

    /** The mistake that reading finds, or null. */
    static LimiterSetupException mistakeIn(PropertySource<?>... sources) {
        return catchThrowableOfType(LimiterSetupException.class, () -> read(sources));
    }

    private static PropertySource<?> load(PropertySourceLoader loader, String text) {
        try {
            return loader.load(text, new ByteArrayResource(text.getBytes(UTF_8), "file") {
                        @Override
                        public String getFilename() {
                            return "file";
                        }
                    })
                    .get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, Object> map(String... assignments) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (String assignment : assignments) {
            String[] sides = assignment.split("=", 2);
            map.put(sides[0], sides[1]);
        }
        return map;
    }
}
