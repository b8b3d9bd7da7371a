package io.github.concurrencylimiter.spring.settings;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySources;
import org.springframework.format.support.FormattingConversionService;
import org.springframework.util.PropertyPlaceholderHelper;

/** What Boot gives the binder of any {@code @ConfigurationProperties}. Its own way to get these is not public. */
public final class BootBinding {

    private BootBinding() {}

    /** The placeholder configurer's sources if there is just one, which must have run. They include the environment. */
    public static PropertySources sources(ListableBeanFactory beans) {
        var configurers = beans.getBeansOfType(PropertySourcesPlaceholderConfigurer.class, false, false);
        return configurers.size() == 1
                ? configurers.values().iterator().next().getAppliedPropertySources()
                : beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, ConfigurableEnvironment.class)
                        .getPropertySources();
    }

    /** This makes the application's converter beans. */
    static List<ConversionService> converters(ConfigurableListableBeanFactory beans) {
        FormattingConversionService own = new FormattingConversionService();
        ApplicationConversionService.addBeans(own, beans, ConfigurationPropertiesBinding.VALUE);
        return Stream.of(own, beans.getConversionService())
                .filter(Objects::nonNull)
                .toList();
    }

    /** Unlike Boot's, it throws for a placeholder that has no value. */
    static PlaceholdersResolver placeholders(PropertySources sources) {
        return new PropertySourcesPlaceholdersResolver(
                sources, new PropertyPlaceholderHelper("${", "}", ":", '\\', false));
    }
}
