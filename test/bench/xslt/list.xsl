<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:template match="catalog">
    <h1>In all: <xsl:value-of select="sum(book/price)"/></h1>
    <ol>
      <xsl:for-each select="book[@id mod 5 != 0 or price &lt; 10]">
        <xsl:sort select="author"/>
        <li><xsl:value-of select="concat(title, ', by ', substring-before(author, ' &amp;'))"/></li>
      </xsl:for-each>
    </ol>
  </xsl:template>
</xsl:stylesheet>
