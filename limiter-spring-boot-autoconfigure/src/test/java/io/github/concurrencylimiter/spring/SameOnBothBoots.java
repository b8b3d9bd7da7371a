package io.github.concurrencylimiter.spring;

import org.springframework.beans.factory.support.GenericBeanDefinition;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;

/** Boot 3 has every auto-configuration in one jar. This leaves the tests' applications with what they have on Boot 4. */
class SameOnBothBoots
        implements AutoConfigurationImportFilter, ApplicationContextInitializer<GenericApplicationContext> {

    private static final String NOT_ON_BOOT_4 =
            "org\\.springframework\\.boot\\.(actuate\\.)?autoconfigure\\.(security\\..*|data\\..*|kafka\\..*|metrics\\.Kafka.*|jdbc\\.DataSourceAutoConfiguration)";

    @Override
    public boolean[] match(String[] candidates, AutoConfigurationMetadata metadata) {
        boolean[] kept = new boolean[candidates.length];
        for (int i = 0; i < candidates.length; i++) {
            kept[i] = candidates[i] == null || !candidates[i].matches(NOT_ON_BOOT_4);
        }
        return kept;
    }

    /** Tomcat would serve WebFlux too, and on Boot 3 no exclusion stops that. */
    @Override
    public void initialize(GenericApplicationContext context) {
        if (SpringBootVersion.getVersion().startsWith("3.")
                && context.getClass().getName().endsWith("ReactiveWebServerApplicationContext")) {
            GenericBeanDefinition netty = new GenericBeanDefinition();
            netty.setBeanClassName("org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory");
            context.registerBeanDefinition("nettyReactiveWebServerFactory", netty);
        }
    }
}
