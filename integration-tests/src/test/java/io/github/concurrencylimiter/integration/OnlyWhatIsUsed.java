package io.github.concurrencylimiter.integration;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Keeps Spring from setting up a library unless the application lists it in {@code test.uses}. So none of them slows a
 * test that does not need it, or looks for a server at its default address.
 */
final class OnlyWhatIsUsed implements AutoConfigurationImportFilter, EnvironmentAware {

    private final List<String> unused = new ArrayList<>(List.of("redis", "jdbc", "kafka", "grpc", "cloud"));

    @Override
    public void setEnvironment(Environment environment) {
        unused.removeAll(List.of(environment.getProperty("test.uses", String[].class, new String[0])));
    }

    @Override
    public boolean[] match(String[] configurations, AutoConfigurationMetadata metadata) {
        boolean[] wanted = new boolean[configurations.length];
        for (int i = 0; i < wanted.length; i++) {
            String name = String.valueOf(configurations[i]).toLowerCase(Locale.ROOT);
            wanted[i] =
                    !name.startsWith("org.springframework.") || unused.stream().noneMatch(name::contains);
        }
        return wanted;
    }
}
